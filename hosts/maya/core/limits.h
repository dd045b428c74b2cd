// Cuts a wish short at the channels' limits before the engine solves it, so that the pose which is collided
// is one that Maya can hold.
#pragma once

#include "core/handle.h"
#include "core/workspace.h"

namespace jostle::maya {

struct Limited {
  Wish wish;
  /// Names the channel that is at its limit. It is empty if the wish is whole.
  std::string reason;
};

/// A move slides along its limits. A turn or a scaling stops at the first that it meets, and a scaling keeps
/// its proportions. A place spins about the wish's axis, and does not align what has rotate limits.
/// The first of `held` gives the axes that a scaling is along.
Limited withinLimits(std::span<const Held* const> held, EventKind kind, const Wish& wish);

}  // namespace jostle::maya
