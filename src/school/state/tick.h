// The whole state of a school for one tick, from which the next follows.
#pragma once

#include "school/state/buffer.h"
#include "school/state/config.h"
#include "school/state/trajectory.h"

namespace jostle::school {

/// A quantity at the start of the tick and at its end.
struct Ramp {
  float from = 0;
  float to = 0;

  /// Closes a share of the way to `value` by the end.
  void approach(float value, float share) { to = from + (value - from) * share; }
};

struct Fish {
  std::uint32_t id = 0;
  std::uint32_t first_knot = 0;
  std::uint32_t knot_count = 0;
  std::uint32_t splashes = 0;

  // Drawn once, each from -1 to 1.
  float pace = 0;
  float spring = 0;
  float level = 0;
  float mood = 0;
  float size = 1;
  bool overridden = false;

  /// Which way round an obstacle it is going, or 0; and the ticks since it last had to.
  std::int8_t wall_side = 0;
  std::uint16_t wall_side_age = 0;
  bool following_wall = false;
  bool on_course = false;  ///< Heading about the way that it wishes to.

  /// Legs of the leap still to swim before it plans again, this tick's included.
  std::uint16_t leap_segments = 0;
  std::uint16_t ordered_leaps = 0;  ///< How many of its override's leaps it has made.
  /// It leaps once this passes zero.
  float urge = 0;
  float fright = 0;
  /// The flight's start and end, in ticks from now, and how it twists.
  float take_off = -2;
  float landing = -1;
  float flourish = 0;

  float yaw_rate = 0;                   ///< Of the leg that it last planned.
  std::array<float, 2> half_yaw{1, 0};  ///< Fixes the sign of its quaternion: see halfYaw.
  float beat_phase = 0;                 ///< In beats.
  float beat_rate = 0;
  Ramp effort;
  Ramp curl;
  Ramp hollow;            ///< Of its back, as it pulls up.
  float free_radius = 0;  ///< There is no obstacle this near.
  double along_path = 0;
};

/// A splash in school space.
struct SurfaceCrossing {
  Splash splash;
  std::uint32_t serial = 0;  ///< Counts that fish's splashes.
  float size = 1;
  double gone = 0;  ///< The time by which nothing of it shows.
};

/// What laying out the next tick needs to know of a fish. It is kept apart, so that the one step that no
/// two threads can share reads little.
struct FishProxy {
  double x;  ///< Of its anchor then: see anchorOf.
  double z;
  float heading_x;
  float heading_z;
  float reach;  ///< How far from the anchor its claims may extend, if it does not speed up.
  std::uint32_t id;
  std::uint16_t knot_count;
  bool leaping;
  bool follows;  ///< It has no target of its own.

  [[nodiscard]] Vec3 anchor() const { return {x, 0, z}; }
};

struct Tick {
  std::int64_t index = 0;
  /// In the order of the grid, not of their ids, so that neighbours are near in memory.
  Buffer<Fish> fish;
  Buffer<FishProxy> proxies;
  Buffer<Knot> knots;
  Buffer<std::uint32_t> row_of_id;
  /// This tick's, and the earlier ones whose spray may still show.
  std::vector<SurfaceCrossing> crossings;
  Vec3 target;
  Vec3 target_velocity;

  [[nodiscard]] Trajectory trajectoryOf(const Fish& one) const {
    return {&knots[one.first_knot], one.knot_count};
  }
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(Tick) + fish.capacity() * sizeof(Fish) + proxies.capacity() * sizeof(FishProxy) +
           knots.capacity() * sizeof(Knot) + row_of_id.capacity() * sizeof(std::uint32_t) +
           crossings.capacity() * sizeof(SurfaceCrossing);
  }
};

/// A swimmer plans one leg, and then two in which to stop should the next plan fail.
inline constexpr std::size_t kSwimKnots = 4;

/// About the middle of the water that a swimmer will claim, seen from above.
inline Vec3 anchorOf(const Knot& now, double tick) {
  return level(now.position + now.velocity() * (0.9 * tick));
}

/// Fills in the two knots after the first, so that the fish goes straight on in `direction` and stops.
inline void addStop(std::span<Knot, 3> knots, Vec3 direction, double tick) {
  for (std::size_t k = 1; k < knots.size(); ++k) {
    const Knot& from = knots[k - 1];
    const float speed = k == 1 ? from.speed / 2 : 0;
    knots[k] = {from.position + (direction * from.speed + direction * speed) * (tick / 2), from.facing,
                speed};
  }
}

/// Cosine and sine of half the heading, on the same side as `earlier`, and not of unit length.
inline std::array<float, 2> halfYaw(float nose_x, float nose_z, float earlier_cosine, float earlier_sine) {
  const float sum = std::sqrt(nose_x * nose_x + nose_z * nose_z) + std::abs(nose_x);
  const float c = nose_x > 0 ? sum : -nose_z;
  const float s = nose_x > 0 ? -nose_z : sum;
  const float sign = std::copysign(1.0F, c * earlier_cosine + s * earlier_sine);
  return {c * sign, s * sign};
}

}  // namespace jostle::school
