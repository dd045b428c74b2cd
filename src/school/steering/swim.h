#pragma once

#include "school/avoidance/reservation_table.h"
#include "school/steering/steering.h"

namespace jostle::school {

/// The most speed that a swimmer gains in one tick.
double mostGain(const Config& config, const KeyedValues& controls);

/// Swimmers plan up to this many at a time, so that the processor overlaps the work that they do alone.
inline constexpr std::uint32_t kSwimBatch = 32;

struct SwimContext {
  const Config& config;
  Tick& tick;
  ReservationTable& reservations;
  std::uint32_t stripe;
  double most_gain;
};

/// Plans the next leg of each swimmer from `first_row` on: the one it wishes for, or the nearest that is
/// clear.
void swim(const SwimContext& context, std::uint32_t first_row, std::span<const DesiredMotion> desires);

}  // namespace jostle::school
