// Turns the motion that a swimmer desires into a trajectory that it can swim and has reserved.
#pragma once

#include "school/avoidance/reservation_table.h"
#include "school/steering/steering.h"
#include "school/steering/traffic/traffic.h"

namespace jostle::school {

/// Returns the most speed that a swimmer gains in one tick.
double mostGain(const Config& config, const KeyedValues& controls);

/// Swimmers plan in batches of up to this many, so that the processor can overlap their independent work.
inline constexpr std::uint32_t kSwimBatch = 32;

/// What the swimmers of one stripe plan with.
struct SwimContext {
  const Config& config;
  Tick& tick;
  ReservationTable& reservations;
  const Traffic& traffic;
  std::uint32_t stripe;
  double most_gain;
};

/// Plans the next segment of the swimmers from `first_row` on, one for each of `desires`. Each takes the
/// segment that it desires, or else the nearest clear one. If none is clear, it keeps its old trajectory.
void planSwims(const SwimContext& context, std::uint32_t first_row, std::span<const DesiredMotion> desires);

}  // namespace jostle::school
