// The part of a leap before the fish is on its parabola.
#pragma once

#include "school/steering/leaps/leap_track.h"

namespace jostle::school {

/// Starts the track afresh from `now`, and ends it under water on a parabola of the requested height. On that
/// parabola the fish slows by `gravity`. Returns false if there is no graceful run-up.
bool layRunUp(LeapTrack& track, const Knot& now, double gravity);

}  // namespace jostle::school
