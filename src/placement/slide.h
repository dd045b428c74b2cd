// Translation that does not snag: it rides over seams, and slips into places that fit exactly.
#pragma once

#include "placement/descent.h"

namespace jostle {

struct Slider {
  Collider& collider;
  const Pose& wanted;
  /// The directions in which the selection may move. It leaves them only by the height of a seam.
  std::span<const Vec3> axes;
  /// The highest seam, in gaps.
  double seam_gaps;
  int& budget;
};

Status slide(const Slider& slider);

/// The part of `offset` that lies outside the axes.
Vec3 outside(Vec3 offset, std::span<const Vec3> axes);

}  // namespace jostle
