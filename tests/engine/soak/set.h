// A random room of props, kept twice: in the engine, in awkward units, and plainly for the judge.
#pragma once

#include <map>

#include "base/random.h"
#include "geometry/mesh_instance.h"
#include "jostle/scene.h"

namespace jostle::testing {

/// The room is this wide, with its floor at a height of 0 and walls of no thickness.
inline constexpr double kRoom = 10;

class Set {
 public:
  explicit Set(Random& random);

  /// Adds, moves, duplicates or removes a prop that is not `held`. Returns its id.
  std::optional<ObjectId> edit(Random& random, std::span<const ObjectId> held);

  /// From the room's own space to the scene's.
  [[nodiscard]] Vec3 point(Vec3 p) const { return world_ * p; }
  [[nodiscard]] Vec3 offset(Vec3 v) const { return world_.linear * v; }
  [[nodiscard]] double unit() const { return length(world_.linear.column[0]); }

  /// In the room's own space.
  [[nodiscard]] Affine matrix(ObjectId id) const;
  [[nodiscard]] MeshInstance body(ObjectId id) const { return {&surfaces.at(id).data(), matrix(id)}; }
  /// Every object but the room, which is 0.
  [[nodiscard]] std::vector<ObjectId> props() const;

  /// Each object's mesh without the repeated and degenerate faces, which FCL cannot take.
  std::map<ObjectId, Mesh> surfaces;

 private:
  ObjectId add(const Mesh& surface, const Affine& matrix, Random& random);
  ObjectId addProp(Random& random);

  Affine world_;

 public:
  Scene scene;
};

}  // namespace jostle::testing
