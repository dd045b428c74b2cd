#pragma once

#include "school/steering.h"

namespace jostle::school {

/// Bends a wish round the obstacles ahead, over the sea bed and under a roof.
void steerRound(const Rules& rules, Fish& fish, const Knot& now, Wish& wish);

}  // namespace jostle::school
