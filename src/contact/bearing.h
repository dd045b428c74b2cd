// Bearing: where one object at rest is held by another that it touches, is flush with or is bedded in.
#pragma once

#include "scene/world.h"

namespace jostle {

class Bearing {
 public:
  /// Returns nothing if the two do not touch, or are twins. Both must have triangles.
  static std::optional<Bearing> between(const World& world, const MeshInstance& held,
                                        const MeshInstance& holder);
  /// Returns how far from an object anything that bears on it can be.
  static double reachOf(const World& world, const MeshInstance& instance);

  /// Returns the same contact with the roles changed over.
  [[nodiscard]] Bearing reversed() const;
  /// Returns true if the holder keeps the other from moving in this unit direction.
  [[nodiscard]] bool resists(Vec3 direction) const { return !footprint(direction, 1).empty(); }
  /// Returns world points at which it does so, from up to `most` pairs of triangles. They span each patch.
  [[nodiscard]] std::vector<Vec3> footprint(Vec3 direction, std::size_t most) const;
  /// Returns true if the two reach into each other.
  [[nodiscard]] bool isBedded() const { return is_bedded_; }

 private:
  Bearing() = default;

  MeshInstance small_;  // shifted clear of the larger, since surfaces that meet do not show their sides
  MeshInstance large_;
  bool holds_small_ = true;
  bool is_bedded_ = false;
  double gap_ = 0;
  double reach_ = 0;
};

/// Returns true if anything but the objects in `ignore`, which must ascend, holds the instance up.
bool isHeldUp(const World& world, const MeshInstance& instance, std::span<const ObjectId> ignore);

}  // namespace jostle
