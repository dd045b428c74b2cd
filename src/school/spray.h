// Splashes, and the droplets and rings that follow from them in closed form.
#pragma once

#include "school/tick.h"

namespace jostle::school {

/// Adds the crossings of the tick's first legs to it.
void findCrossings(const Rules& rules, Tick& tick);

/// Seconds after which nothing of a splash shows.
double sprayLife(const Rules& rules, const Crossing& crossing);

/// Adds what shows of a splash at `time`, in world space.
void addSpray(const Rules& rules, const Crossing& crossing, double time, Spray& spray);

}  // namespace jostle::school
