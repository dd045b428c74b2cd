// Decides which prop is strewn next, and at what size.
#pragma once

#include "dressing/strewing/planting.h"

namespace jostle {

struct PropKind {
  Mesh mesh;
  Mat3 linear;  ///< How it stands on level ground.
  Stance stance;
  double total_weight;  ///< Of the kinds up to and including this one.
};

struct DealtProp {
  const PropKind* kind;
  double scale;
};

/// Deals as many props as the ground is likely to hold with the largest first, since those would find no room
/// among the small ones. Any more come in no order.
class PropDealer {
 public:
  PropDealer(std::span<const Mesh> meshes, const StrewOptions& options, Vec3 up, double ground_area);

  DealtProp next();
  /// Returns true if the next prop is so much smaller than this one that it should wait for this to find
  /// room.
  [[nodiscard]] bool shouldWaitFor(const DealtProp& prop) const;
  /// Gives up the props that were put in order, for when the ground holds fewer than was likely.
  void dropSorted() { sorted_.clear(); }
  /// Returns the area of the smallest kind's foot, or what the spacing takes if that is more.
  [[nodiscard]] double leastFootprint() const { return least_footprint_; }

 private:
  DealtProp draw();

  double size_variation_;
  Random random_;
  double share_;  // from 0 to 1, among the kinds' weights
  double least_footprint_ = kInfinity;
  std::vector<PropKind> kinds_;
  std::vector<DealtProp> sorted_;  // the largest is last
};

}  // namespace jostle
