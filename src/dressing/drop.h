// Dropping, as a step of a larger call.
#pragma once

#include "dressing/attempt.h"

namespace jostle {

/// This is the Attempt that drop() makes: it lowers each group straight down until it touches.
Reasons<std::size_t> dropEach(Transaction& transaction, std::span<const Group> groups,
                              const Progress& progress);

/// Throws InputError unless `bed` is within the limits of its control.
void checkBed(double bed);

}  // namespace jostle
