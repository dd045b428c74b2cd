#pragma once

#include "school/tick.h"

namespace jostle::school {

/// The school at its start, before anyone has planned: each fish is clear of the others, and could have
/// swum to its place from the start point. Throws InputError if there is not room for all.
Tick spawn(const Rules& rules);

}  // namespace jostle::school
