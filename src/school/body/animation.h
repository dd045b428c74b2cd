// Procedural animation from tick to tick: how fast and hard a fish beats its tail, and how it bends, follow
// from its trajectory. None of it acts back on the motion. It is inline, since it runs for every fish.
#pragma once

#include "school/state/clamp.h"
#include "school/state/tick.h"

namespace jostle::school {

/// Returns the cosine and sine of half a fish's yaw, not scaled to unit length. Either sign gives the same
/// heading, and this picks the one nearer the earlier pair, so that the fish's quaternion never flips.
inline std::array<float, 2> halfYaw(float nose_x, float nose_z, float earlier_cosine, float earlier_sine) {
  const float sum = std::sqrt(nose_x * nose_x + nose_z * nose_z) + std::abs(nose_x);
  const float c = nose_x > 0 ? sum : -nose_z;
  const float s = nose_x > 0 ? -nose_z : sum;
  const float sign = std::copysign(1.0F, c * earlier_cosine + s * earlier_sine);
  return {c * sign, s * sign};
}

/// Moves a fish's animation on to the start of the next tick, at which the fish is at `now`.
inline void advanceAnimation(const Config& config, Fish& fish, const Knot& now) {
  fish.half_yaw = halfYaw(now.facing[0], now.facing[2], fish.half_yaw[0], fish.half_yaw[1]);
  fish.beat_phase += static_cast<float>(fish.beat_rate * config.tick);
  fish.beat_phase -= static_cast<float>(static_cast<int>(fish.beat_phase));
  fish.effort.from = fish.effort.to;
  fish.curl.from = fish.curl.to;
  fish.hollow.from = fish.hollow.to;
}

/// Sets a fish's animation for the first segment of its trajectory. The fish's yaw rate must be up to date.
inline void animateSegment(const Config& config, Fish& fish, Trajectory trajectory) {
  constexpr float kEaseSeconds = 0.1F;
  constexpr float kFullCurlYawRate = 3;
  constexpr float kFullEffortAcceleration = 12;
  const auto tick = static_cast<float>(config.tick);
  const float ease = tick / (tick + kEaseSeconds);

  // Real fish beat at a rate that is linear in their speed in lengths (Bainbridge, 1958). Ours level off.
  const float speed = std::abs(trajectory[1].speed) / fish.size;
  const float rate = (speed + 1) * (4.0F / 3);
  const auto most = static_cast<float>(config.settings.max_beat_rate);
  fish.beat_rate = rate * most / std::sqrt(rate * rate + most * most) * (0.93F + 0.07F * fish.mood_trait);

  // The tail swings wider at speed, and wider still while the fish speeds up.
  const float surge = (trajectory[1].speed - trajectory[0].speed) / (tick * kFullEffortAcceleration);
  fish.effort.approach(fastClamp(0.3F + 0.14F * std::min(speed, 6.0F) + surge, 0.25F, 1.4F), ease);
  fish.curl.approach(fastClamp(fish.yaw_rate / kFullCurlYawRate, -1, 1), ease);

  // The back hollows as the fish pulls up, though not for a slight change of depth. The next segment counts
  // too, or the bend would come after the pull.
  const float pull = (trajectory[2].facing[1] - trajectory[0].facing[1]) / (2 * tick);
  fish.hollow.approach(fastClamp(0.5F * pull - 0.15F, 0, 0.7F), ease);
}

}  // namespace jostle::school
