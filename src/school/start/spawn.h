// Makes the state from which a school starts.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// Returns the tick before the first, without its proxies. The second knot of each trajectory is where that
/// fish starts. Throws InputError if there is not room for all the fish.
Tick spawn(const Config& config);

}  // namespace jostle::school
