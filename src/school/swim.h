#pragma once

#include "school/steering.h"
#include "school/traffic.h"

namespace jostle::school {

/// The most speed that a swimmer gains in one tick.
double mostGain(const Rules& rules, const Controls& controls);

/// Swimmers plan up to this many at a time, so that the processor overlaps the work that they do alone.
inline constexpr std::uint32_t kSwimBatch = 32;

struct Swimming {
  const Rules& rules;
  Tick& tick;
  Traffic& traffic;
  std::uint32_t stripe;
  double most_gain;
};

/// Plans the next leg of each swimmer from `first_row` on: the one it wishes for, or the nearest that is
/// clear.
void swim(const Swimming& swimming, std::uint32_t first_row, std::span<const Wish> wishes);

}  // namespace jostle::school
