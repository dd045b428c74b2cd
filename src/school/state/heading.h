// Arithmetic on headings, which are directions seen from above. A yaw is a turn about Y, positive to the
// left. Yaws are needed for every fish in every tick, so approximations stand in for trigonometry.
#pragma once

#include "jostle/math.h"

namespace jostle::school {

/// Returns the level part of a vector.
inline Vec3 level(Vec3 v) { return {v.x, 0, v.z}; }

/// Returns whether a vector has too small a level part to give a heading.
inline bool isVertical(Vec3 v) { return !(portable::hypot(v.x, v.z) > 1e-6); }

/// Returns the level part of a vector at unit length, or +X for a vertical one.
inline Vec3 headingOf(Vec3 v) { return isVertical(v) ? Vec3{1, 0, 0} : normalized(level(v)); }

/// Returns the level part of a vector, turned a right angle to the left.
inline Vec3 leftOf(Vec3 v) { return {v.z, 0, -v.x}; }

/// Turns a vector about Y. It takes half the angle for that half's tangent, so it never turns too far.
inline Vec3 yawed(Vec3 v, double angle) {
  const double t = angle / 2;
  const double scale = 1 / (1 + t * t);
  const double c = (1 - t * t) * scale;
  const double s = 2 * t * scale;
  return {c * v.x + s * v.z, v.y, c * v.z - s * v.x};
}

/// Does the same in two halves, which falls less short at large angles.
inline Vec3 yawedWidely(Vec3 v, double angle) { return yawed(yawed(v, angle / 2), angle / 2); }

/// Returns the yaw from `a` to `b`, to within 0.002 radians, which is ample for steering.
inline double yawBetween(Vec3 a, Vec3 b) {
  const double sine = a.z * b.x - a.x * b.z;
  const double cosine = a.x * b.x + a.z * b.z;
  const double r =
      std::min(std::abs(sine), std::abs(cosine)) / std::max({std::abs(sine), std::abs(cosine), 1e-300});
  // A cubic stands in for the arc tangent in the first octant, and symmetry gives the other seven.
  const double octant = r * (kPi / 4 + (1 - r) * (0.2447 + 0.0663 * r));
  const double quadrant = std::abs(sine) > std::abs(cosine) ? kPi / 2 - octant : octant;
  return std::copysign(cosine < 0 ? kPi - quadrant : quadrant, sine);
}

}  // namespace jostle::school
