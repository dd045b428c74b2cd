// Finds the exact times and places at which a leaping fish splashes.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// Appends each crossing of the surface that a fish makes during this tick, and counts it in the fish.
void findCrossings(const Config& config, const Tick& tick, Fish& fish, std::vector<SurfaceCrossing>& found);

}  // namespace jostle::school
