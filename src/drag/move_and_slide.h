// Move and slide: a translation that does not snag. It rides over seams, slips into places that fit exactly,
// and falls off edges on which it is balanced.
#pragma once

#include "drag/allowed_dofs.h"
#include "drag/solve_context.h"

namespace jostle {

struct SlideRequest {
  Mover& mover;
  const Pose& wanted;
  /// The selection leaves these axes only at a seam, and then by a few gaps.
  const AllowedDofs& dofs;
  /// The height of the highest seam, in gaps.
  double seam_gaps;
  SolveContext context;
};

/// Ends reached or blocked. The request must outlive the task.
Task<Status> moveAndSlide(const SlideRequest& request);

}  // namespace jostle
