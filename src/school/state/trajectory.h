// A plan is where a fish will be at each of the next ticks. Between two knots, a "leg", its acceleration
// is constant, so a ballistic arc is exact. Every plan ends at rest, and is taken to stay there for ever.
#pragma once

#include <array>
#include <span>

#include "base/aabb.h"

namespace jostle::school {

struct Knot {
  Vec3 position;
  std::array<float, 3> facing{1, 0, 0};
  float speed = 0;

  [[nodiscard]] Vec3 nose() const { return {facing[0], facing[1], facing[2]}; }
  [[nodiscard]] Vec3 velocity() const { return nose() * speed; }
  void face(Vec3 unit) {
    facing = {static_cast<float>(unit.x), static_cast<float>(unit.y), static_cast<float>(unit.z)};
  }
};

using Trajectory = std::span<const Knot>;

/// The nose turns by no more than 0.8 radians in one leg.
inline constexpr double kLeastSegmentCosine = 0.697;

/// Returns the direction in which a fish that has just turned to `nose` is moved. Only Z is rounded as a knot
/// stores it. Either rounding would do, but takes are chaotic, and saved ones depend on this one to the bit.
/// Reading X and Y back from the knot is no substitute: gcc 12 skips that rounding when it vectorises.
inline Vec3 travelDirection(Vec3 nose) { return {nose.x, nose.y, static_cast<float>(nose.z)}; }

/// The knot one tick later, for a fish that is then heading along `nose` at `speed`.
inline Knot nextKnot(const Knot& from, Vec3 nose, double speed, double tick) {
  Knot to;
  to.face(nose);
  to.speed = static_cast<float>(speed);
  to.position = from.position + (from.velocity() + travelDirection(nose) * to.speed) * (tick / 2);
  return to;
}

/// A leg, with `share` running from 0 to 1.
struct Segment {
  Segment(Trajectory trajectory, std::size_t index, double tick) {
    const Knot& from = trajectory[std::min(index, trajectory.size() - 1)];
    const Knot& to = trajectory[std::min(index + 1, trajectory.size() - 1)];
    start = from.position;
    linear = from.velocity() * tick;
    square = (to.velocity() - from.velocity()) * (tick / 2);
    first_nose = from.nose();
    last_nose = to.nose();
  }

  [[nodiscard]] Vec3 position(double share) const { return start + (linear + square * share) * share; }
  /// For each tick, not each second.
  [[nodiscard]] Vec3 travel(double share) const { return linear + square * (2 * share); }
  /// A little short of unit length between the ends.
  [[nodiscard]] Vec3 nose(double share) const { return lerp(first_nose, last_nose, share); }

  Vec3 start;
  Vec3 linear;
  Vec3 square;
  Vec3 first_nose;
  Vec3 last_nose;
};

/// Turns a vector about Y. The half-angle form needs no trigonometry, and never overshoots.
inline Vec3 yawed(Vec3 v, double angle) {
  const double t = angle / 2;
  const double scale = 1 / (1 + t * t);
  const double c = (1 - t * t) * scale;
  const double s = 2 * t * scale;
  return {c * v.x + s * v.z, v.y, c * v.z - s * v.x};
}

/// The angle about Y from `a` to `b`, to within 0.002 radians: ample for steering, at a fraction of the cost.
inline double yawBetween(Vec3 a, Vec3 b) {
  const double sine = a.z * b.x - a.x * b.z;
  const double cosine = a.x * b.x + a.z * b.z;
  const double r =
      std::min(std::abs(sine), std::abs(cosine)) / std::max({std::abs(sine), std::abs(cosine), 1e-300});
  const double octant = r * (kPi / 4 + (1 - r) * (0.2447 + 0.0663 * r));
  const double quadrant = std::abs(sine) > std::abs(cosine) ? kPi / 2 - octant : octant;
  return std::copysign(cosine < 0 ? kPi - quadrant : quadrant, sine);
}

inline Vec3 level(Vec3 v) { return {v.x, 0, v.z}; }

}  // namespace jostle::school
