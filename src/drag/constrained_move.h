// The constrained move: takes a selection toward an objective until it arrives or its contacts hold it.
#pragma once

#include "drag/objective.h"
#include "drag/solve_context.h"

namespace jostle {

struct MoveResult {
  Status status = Status::kReached;  ///< Reached or blocked.
  /// The contacts that hold the selection. It is empty if the move ended for lack of progress.
  std::vector<ActiveContact> active;
};

/// Whatever the arguments refer to must outlive the task.
Task<MoveResult> constrainedMove(Mover& mover, Objective objective, SolveContext context);

}  // namespace jostle
