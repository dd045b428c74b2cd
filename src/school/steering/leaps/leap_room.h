// Estimates how high a leap the bed and a lid leave room for, so that few leaps are planned in vain.
#pragma once

#include "school/steering/leaps/leap_arc.h"

namespace jostle::school {

/// Returns the height of the highest leap that might fit at `now`, or nothing if there is ample room for the
/// request. It looks at the bed and the lid in one place each, so the leap must still be tested against them.
std::optional<double> roomToLeap(const Config& config, const Knot& now, const LeapRequest& request);

}  // namespace jostle::school
