// Translation that does not snag: it rides over seams, and slips into places that fit exactly.
#pragma once

#include "placement/descent.h"
#include "placement/limits.h"

namespace jostle {

struct Slider {
  Collider& collider;
  const Pose& wanted;
  /// The selection leaves their axes only by a few gaps, at a seam.
  const Limits& limits;
  /// The highest seam, in gaps.
  double seam_gaps;
  Effort effort;
};

/// Ends reached or blocked. The slider must outlive the task.
Task<Status> slide(const Slider& slider);

}  // namespace jostle
