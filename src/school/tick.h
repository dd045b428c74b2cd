// The whole state of a school for one tick, from which the next follows.
#pragma once

#include "school/plan.h"
#include "school/rules.h"

namespace jostle::school {

/// A quantity at the start of the tick and at its end.
struct Ramp {
  float from = 0;
  float to = 0;

  [[nodiscard]] double at(double share) const { return from + (to - from) * share; }
  void next(double value) { *this = {to, static_cast<float>(value)}; }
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
  std::int8_t detour = 0;
  std::uint16_t detour_age = 0;
  bool hugging = false;
  bool on_course = false;  ///< Heading about the way that it wishes to.

  /// Legs of the leap still to swim before it plans again, this tick's included.
  std::uint16_t leap_legs = 0;
  std::uint16_t ordered_leaps = 0;  ///< How many of its override's leaps it has made.
  /// It leaps once this passes zero.
  float urge = 0;
  float fright = 0;
  /// The flight's start and end, in ticks from now, and how it twists.
  float take_off = 0;
  float landing = 0;
  float flourish = 0;

  float yaw_rate = 0;
  std::array<float, 2> half_yaw{1, 0};  ///< Cosine and sine, which fix the sign of its quaternion.
  float beat_phase = 0;                 ///< In beats.
  float beat_rate = 0;
  Ramp effort;
  Ramp curl;
  double along_path = 0;

  /// A ball that is known to hold no obstacle.
  Vec3 free_centre;
  double free_radius = 0;
};

/// A splash in school space.
struct Crossing {
  Splash splash;
  std::uint32_t serial = 0;  ///< Counts that fish's splashes.
  double size = 1;
};

struct Tick {
  std::int64_t index = 0;
  /// In the order of the grid, not of their ids, so that neighbours are near in memory.
  std::vector<Fish> fish;
  std::vector<Knot> knots;
  /// This tick's, and the earlier ones whose spray may still show.
  std::vector<Crossing> crossings;
  Vec3 target;
  Vec3 target_velocity;

  [[nodiscard]] Plan planOf(const Fish& one) const { return {&knots[one.first_knot], one.knot_count}; }
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(Tick) + fish.capacity() * sizeof(Fish) + knots.capacity() * sizeof(Knot) +
           crossings.capacity() * sizeof(Crossing);
  }
};

/// A swimmer plans one leg, and then two in which to stop should the next plan fail.
inline constexpr std::size_t kSwimKnots = 4;

/// Appends the two legs that stop a fish.
inline void addStop(std::span<Knot, 3> knots, double tick) {
  knots[1] = following(knots[0], knots[0].nose(), knots[0].speed / 2, tick);
  knots[2] = following(knots[1], knots[0].nose(), 0, tick);
}

/// Cosine and sine of half the heading, on the same side as `earlier`.
inline std::array<double, 2> halfYaw(Vec3 nose, std::array<float, 2> earlier) {
  const double level = std::sqrt(nose.x * nose.x + nose.z * nose.z);
  const double c = nose.x > 0 ? level + nose.x : -nose.z;
  const double s = nose.x > 0 ? -nose.z : level - nose.x;
  const double scale = std::copysign(1 / std::sqrt(c * c + s * s + 1e-300), c * earlier[0] + s * earlier[1]);
  return {c * scale, s * scale};
}

}  // namespace jostle::school
