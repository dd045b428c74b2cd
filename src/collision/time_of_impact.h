// The narrow phase: the time of impact (TOI) of one moving triangle against a fixed one.
#pragma once

#include <optional>

#include "geometry/closest_points.h"

namespace jostle {

/// A motion is blocked if it would come nearer than `stop`, and then halts at `rest`.
struct Gaps {
  double rest = 0;
  double stop = 0;
};

struct Impact {
  double time;  ///< When the pair is at the stop distance.
  double halt;  ///< An earlier time, when it is about the rest distance apart, or zero if it never was.
  ClosestPoints closest;  ///< As they are at `time`.
};

/// Returns the impact, if there is one by the time `limit`. Each corner of `mover` travels by its `velocity`
/// from time 0 to 1, and `start` holds the pair's closest points at time 0. A pair that starts nearer than
/// the stop distance blocks only if it closes further, and one that starts crossed never blocks.
std::optional<Impact> timeOfImpact(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                                   const ClosestPoints& start, Gaps gaps, double limit);

}  // namespace jostle
