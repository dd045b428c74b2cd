// When one moving triangle first comes too near a fixed one.
#pragma once

#include <optional>

#include "geometry/triangle.h"

namespace jostle {

/// A motion is blocked if it would come nearer than `stop`, and then halts at `rest`.
struct Gaps {
  double rest = 0;
  double stop = 0;
};

struct Impact {
  double time;       ///< When the pair is at the stop distance.
  double halt;       ///< An earlier time, when it is about the rest distance apart; zero if it never was.
  Separation found;  ///< At `time`.
};

/// Each corner of `mover` travels by its `velocity` from time 0 to 1. `start` is the pair's separation at
/// time 0. A pair that starts nearer than the stop distance blocks only if it closes further, and one
/// that starts crossed never blocks.
std::optional<Impact> advance(const Triangle& mover, const Triangle& velocity, const Triangle& obstacle,
                              const Separation& start, Gaps gaps, double limit);

}  // namespace jostle
