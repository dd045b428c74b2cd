// Moves a selection toward an aim until it arrives or its contacts hold it.
#pragma once

#include "placement/aim.h"
#include "placement/collider.h"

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

/// Each sweep takes one from `budget`; with none left the outcome is unfinished.
Outcome descend(Collider& collider, const Aim& aim, int& budget);

}  // namespace jostle
