// Chooses how high, fast and wildly a fish leaps.
#pragma once

#include "base/random.h"
#include "school/state/fish.h"
#include "school/steering/leaps/leap_arc.h"

namespace jostle::school {

/// Returns the leap that a fish at `now` would make, straight ahead.
LeapRequest drawLeap(const Config& config, const KeyedValues& controls, const Fish& fish, const Knot& now,
                     double time, Random& random);

/// About how far a leap carries a fish, seen from above.
struct LeapReach {
  double rise;     ///< During the run-up, in which it can turn.
  double rest;     ///< From there to the end of the recovery.
  double seconds;  ///< The time that both take.

  [[nodiscard]] double whole() const { return rise + rest; }
};
LeapReach reachOf(const Config& config, const LeapRequest& request);

/// Returns the reach of the school's usual leap, if its fish sprint or glide further than its radius. Such a
/// school cannot keep together as one body, so each of its fish finds its own way back to the locator.
std::optional<LeapReach> scatteringReach(const Config& config, const KeyedValues& controls);

/// Returns how much a leaper twists, with the sign of the side that it twists to. Its air time must be set.
float drawFlourish(const Config& config, const KeyedValues& controls, const Fish& leaper,
                   const LeapRequest& request, Random& random);

}  // namespace jostle::school
