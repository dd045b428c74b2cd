// Moves a selection toward an aim until it arrives or its contacts hold it.
#pragma once

#include "placement/aim.h"
#include "placement/pushing.h"

namespace jostle {

/// A pair that holds the selection, and where the selection would go without it.
struct Hold {
  Touch touch;
  Separation found;
  Vec3 way_without;
};

struct Outcome {
  Status status = Status::kReached;
  std::vector<Hold> holds;
};

/// What the descents of one event share.
struct Effort {
  Budget& budget;
  Pushing* pushing = nullptr;  ///< Null if nothing can be pushed.

  [[nodiscard]] bool mayPush(ObjectId id) const { return pushing != nullptr && pushing->mayPush(id); }
  [[nodiscard]] std::uint64_t pushes() const { return pushing != nullptr ? pushing->moves() : 0; }
};

/// Ends reached or blocked. What the arguments refer to must outlive the task.
Task<Outcome> descend(Collider& collider, Aim aim, Effort effort);

}  // namespace jostle
