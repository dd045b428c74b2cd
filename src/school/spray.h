// Splashes, and the droplets and rings that follow from them in closed form.
#pragma once

#include "school/tick.h"

namespace jostle::school {

/// Appends the crossings of a leaping fish during this tick.
void findCrossings(const Rules& rules, const Tick& tick, Fish& fish, std::vector<Crossing>& found);

/// Seconds after which nothing of a splash shows.
double sprayLife(const Rules& rules, const Crossing& crossing);

/// Adds what shows of a splash at `time`, in world space.
void addSpray(const Rules& rules, const Crossing& crossing, double time, Spray& spray);

}  // namespace jostle::school
