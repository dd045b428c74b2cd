// Translation that does not snag: it rides over seams, and slips into places that fit exactly.
#pragma once

#include "drag/allowed_dofs.h"
#include "drag/constrained_move.h"

namespace jostle {

struct SlideRequest {
  Mover& mover;
  const Pose& wanted;
  /// The selection leaves their axes only by a few gaps, at a seam.
  const AllowedDofs& dofs;
  /// The highest seam, in gaps.
  double seam_gaps;
  SolveContext context;
};

/// Ends reached or blocked. The slider must outlive the task.
Task<Status> moveAndSlide(const SlideRequest& request);

}  // namespace jostle
