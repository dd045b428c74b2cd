// Aiming: turns the ray through the cursor into the point and the turn at which to seat a selection.
#pragma once

#include "drag/seater.h"

namespace jostle {

struct Aim {
  Vec3 origin;
  Vec3 direction;  ///< Of unit length.
  bool align = false;
  double spin = 0;
  /// The step of the world's grid, or zero.
  double grid = 0;
  bool snaps_to_corners = false;
};

/// Returns nothing if the ray meets nothing that the selection collides with.
std::optional<SeatRequest> takeAim(const Selection& selection, const Aim& aim);

}  // namespace jostle
