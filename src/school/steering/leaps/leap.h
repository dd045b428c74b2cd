// Decides when a fish leaps of its own accord: when an urge that grows at the leap rate passes zero.
#pragma once

#include <optional>

#include "school/steering/leaps/leap_arc.h"
#include "school/steering/steering.h"

namespace jostle::school {

/// The urge stays within this many leaps of zero.
inline constexpr float kMaxUrge = 1.5F;

/// Lets a fish's urge grow by one tick. It grows on while the fish waits, so waiting does not lower the rate.
inline void growUrge(const Config& config, const KeyedValues& controls, Fish& fish) {
  fish.urge = std::min(kMaxUrge, fish.urge + static_cast<float>(controls.leap_rate * config.tick));
  // While the rate is zero, each fish is held back by its own amount, so that not all leap when it rises.
  if (controls.leap_rate == 0 && fish.fright == 0)
    fish.urge = std::min(fish.urge, -0.01F - 0.25F * (1 + fish.mood_trait));
}

/// Returns whether it is worth calling planLeap for a fish.
inline bool mayLeap(const Fish& fish) { return fish.leap_segments == 0 && fish.urge >= 0; }

/// Returns the speed that a fish cruises at: its own if it has one, and otherwise the school's.
inline double cruiseOf(const Config& config, const KeyedValues& controls, std::uint32_t id) {
  const FishOverride* own = config.overrideOf(id);
  return own != nullptr ? own->speed.value_or(controls.speed) : controls.speed;
}

/// Gives a fish the length of a trajectory that it will follow to its stop without planning anew.
inline void commitTo(Trajectory leap, Fish& fish) {
  fish.knot_count = static_cast<std::uint32_t>(leap.size());
  fish.leap_segments = static_cast<std::uint16_t>(leap.size() - 1 - kStopSegments);
}

/// Sets when a fish leaves the water and lands. The flight is never empty, since its twist divides by that.
inline void setAirTime(AirTime air, Fish& fish) {
  fish.take_off = static_cast<float>(air.take_off);
  fish.landing = static_cast<float>(std::max(air.landing, air.take_off + 1e-3));
}

/// If a leap is due and can start in this tick, puts its trajectory in `knots` and returns the fish as it
/// would be in that leap. The reservation table has yet to say whether the way is clear.
std::optional<Fish> planLeap(const Config& config, const Steering& steering, const Tick& tick,
                             const Fish& fish, std::vector<Knot>& knots);

}  // namespace jostle::school
