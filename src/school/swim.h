#pragma once

#include "school/steering.h"
#include "school/traffic.h"

namespace jostle::school {

/// The most speed that a swimmer gains in one tick.
double mostGain(const Rules& rules, const Controls& controls);

/// Plans a swimmer's next leg: the one it wishes for, or the nearest that is clear.
void swim(const Rules& rules, Tick& tick, Traffic& traffic, std::uint32_t index, const Wish& wish);

}  // namespace jostle::school
