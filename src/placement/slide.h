// Translation that does not snag: it rides over seams, and slips into places that fit exactly.
#pragma once

#include "placement/descent.h"
#include "placement/limits.h"

namespace jostle {

struct Slider {
  Collider& collider;
  const Pose& wanted;
  /// The selection leaves their axes only by the height of a seam.
  const Limits& limits;
  /// The highest seam, in gaps.
  double seam_gaps;
  int& budget;
};

Status slide(const Slider& slider);

}  // namespace jostle
