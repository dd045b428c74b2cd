// Moves a selection toward an aim until it arrives or its contacts hold it.
#pragma once

#include "drag/objective.h"
#include "drag/pushing.h"

namespace jostle {

/// A pair that holds the selection, and where the selection would go without it.
struct ActiveContact {
  ContactId touch;
  ClosestPoints found;
  Vec3 way_without;
};

struct MoveResult {
  Status status = Status::kReached;
  std::vector<ActiveContact> holds;
};

/// What the descents of one event share.
struct SolveContext {
  Budget& budget;
  Pushing* pushing = nullptr;  ///< Null if nothing can be pushed.

  [[nodiscard]] bool mayPush(ObjectId id) const { return pushing != nullptr && pushing->mayPush(id); }
  [[nodiscard]] std::uint64_t pushes() const { return pushing != nullptr ? pushing->moves() : 0; }
};

/// Ends reached or blocked. What the arguments refer to must outlive the task.
Task<MoveResult> constrainedMove(Mover& mover, Objective objective, SolveContext context);

}  // namespace jostle
