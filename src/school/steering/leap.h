// Decides when a fish leaps, and how high, fast and wildly. It leaps of its own accord when an urge that
// grows at the leap rate passes zero, and on order at the times that its override gives.
#pragma once

#include <optional>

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
inline bool mayLeap(const Config& config, const Fish& fish) {
  return fish.leap_segments == 0 && (fish.urge >= 0 || config.overrideOf(fish.id) != nullptr);
}

/// Returns the time up to which the school moves the same if a fish's cues and marks change from those of
/// `old`.
double cuesSameUntil(const Config& config, const FishOverride& old, const FishOverride& now);
/// Returns the time up to which the school moves the same if these bursts replace the config's.
double burstsSameUntil(const Config& config, const Bursts& bursts);

/// If a leap is due and can start in this tick, puts its trajectory in `knots` and returns the fish as it
/// would be in that leap. The reservation table has yet to say whether the way is clear.
std::optional<Fish> planLeap(const Config& config, const Steering& steering, const Tick& tick,
                             const Fish& fish, std::vector<Knot>& knots);

}  // namespace jostle::school
