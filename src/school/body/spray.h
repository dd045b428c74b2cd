// The droplets and rings of a splash. They follow from it in closed form, so no particle is ever stored.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// Returns the seconds after which nothing of a splash shows.
double sprayLife(const Config& config, const SurfaceCrossing& crossing);

/// Adds what shows of a splash at `time` to `spray`, in world space.
void addSpray(const Config& config, const SurfaceCrossing& crossing, double time, Spray& spray);

}  // namespace jostle::school
