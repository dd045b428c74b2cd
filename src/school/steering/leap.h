#pragma once

#include <optional>

#include "school/avoidance/reservation_table.h"
#include "school/steering/steering.h"

namespace jostle::school {

/// Lets a fish's urge to leap grow by one tick. True for a swimmer that may now want to.
inline bool growsEager(const Config& config, const KeyedValues& controls, Fish& fish) {
  // The urge goes on growing while it waits, so that waiting does not lower the rate.
  fish.urge = std::min(1.5F, fish.urge + static_cast<float>(controls.leap_rate * config.tick));
  if (controls.leap_rate == 0 && fish.fright == 0)
    fish.urge = std::min(fish.urge, -0.01F - 0.25F * (1 + fish.mood));
  return fish.leap_segments == 0 && (fish.urge >= 0 || fish.overridden);
}

/// The time up to which a fish moves the same under either list of ordered leaps.
double leapsSameUntil(const Config& config, const FishOverride& old, const std::vector<double>& leaps);

/// If a leap is due and can start from here, puts it in `knots` and returns the fish as it would be in that
/// leap. Whether the way is clear is for Traffic to say.
std::optional<Fish> planLeap(const Config& config, const Steering& steering, const Tick& tick,
                             const Fish& fish, std::vector<Knot>& knots);

}  // namespace jostle::school
