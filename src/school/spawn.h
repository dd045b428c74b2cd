#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// The tick before the first, whose plans go on to the start. There each fish is clear of the others, and
/// could have swum to its place from the start point. Throws InputError if there is not room for all.
Tick spawn(const Config& config);

}  // namespace jostle::school
