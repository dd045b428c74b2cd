// What one fish remembers from tick to tick. Where it is and where it will go are in its trajectory.
#pragma once

#include <array>
#include <cstdint>

#include "school/state/evasion_state.h"
#include "school/state/route_state.h"

namespace jostle::school {

/// A quantity that changes linearly from the start of a tick to its end.
struct Ramp {
  float from = 0;
  float to = 0;

  /// Makes the quantity close `share` of the way to `value` by the end of the tick.
  void approach(float value, float share) { to = from + (value - from) * share; }
};

struct Fish {
  std::uint32_t id = 0;
  /// Its trajectory is this range of Tick::knots.
  std::uint32_t first_knot = 0;
  std::uint32_t knot_count = 0;
  std::uint32_t splashes = 0;  ///< How many it has made so far.

  // Traits make fish differ. Each is drawn once, from -1 to 1.
  float speed_trait = 0;
  float height_trait = 0;  ///< Affects how high it leaps.
  float depth_trait = 0;   ///< Positive fish swim higher than the rest.
  float mood_trait = 0;    ///< Affects its timing, and the distance that it keeps from a wall.
  float size = 1;

  bool on_course = false;  ///< It is heading roughly the way that it wants to.
  /// How much it gives way to its neighbours: to the left, upward, and by slowing. See Neighbours.
  std::array<std::int8_t, 3> give_way{};
  /// The ticks for which it has been held up. While it backs away instead, this counts up to 0.
  std::int16_t held_up = 0;

  /// The segments of its leap that are left before it plans again, counting this tick's. A swimmer has 0.
  std::uint16_t leap_segments = 0;
  /// The urge grows at the leap rate, and the fish wants to leap once it passes zero.
  float urge = 0;
  float fright = 0;  ///< Runs from 0 for a calm fish to 1 for one that is startled.
  /// When it leaves the water and when it lands, in ticks from now. For a swimmer both are past.
  float take_off = -2;
  float landing = -1;
  float flourish = 0;  ///< How much it twists in this flight. The sign gives the side.

  float yaw_rate = 0;                   ///< Radians a second, over the segment that it last planned.
  std::array<float, 2> half_yaw{1, 0};  ///< Keeps its quaternion from changing sign: see halfYaw.
  float beat_phase = 0;                 ///< The phase of its tail, in beats.
  float beat_rate = 0;                  ///< Beats a second.
  Ramp effort;                          ///< See Posture::effort.
  Ramp curl;                            ///< See Posture::curl.
  Ramp hollow;                          ///< How much its back hollows as it pulls up.
  float free_radius = 0;                ///< No obstacle is this near, which saves most queries.

  EvasionState evasion;
  RouteState route;
};

}  // namespace jostle::school
