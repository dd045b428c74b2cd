// Splashes, and the droplets and rings that follow from them in closed form.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// Appends the crossings of a leaping fish during this tick.
void findCrossings(const Config& config, const Tick& tick, Fish& fish, std::vector<SurfaceCrossing>& found);

/// Seconds after which nothing of a splash shows.
double sprayLife(const Config& config, const SurfaceCrossing& crossing);

/// Adds what shows of a splash at `time`, in world space.
void addSpray(const Config& config, const SurfaceCrossing& crossing, double time, Spray& spray);

}  // namespace jostle::school
