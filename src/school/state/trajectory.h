// A trajectory says where a fish will be from now on. It is a quadratic spline with one knot for each tick.
//
// The part between two knots is a segment. Along it the acceleration is constant, so a ballistic arc is
// exact. Every trajectory ends at rest, and the fish is taken to stay there for ever.
#pragma once

#include <array>
#include <span>

#include "base/assert.h"
#include "school/state/heading.h"

namespace jostle::school {

/// A fish at the start of a tick. It always moves along its nose.
struct Knot {
  Vec3 position;
  std::array<float, 3> facing{1, 0, 0};
  float speed = 0;  ///< Negative while the fish backs out of a tangle.

  [[nodiscard]] Vec3 nose() const { return {facing[0], facing[1], facing[2]}; }
  [[nodiscard]] Vec3 velocity() const { return nose() * speed; }
  void face(Vec3 unit) {
    facing = {static_cast<float>(unit.x), static_cast<float>(unit.y), static_cast<float>(unit.z)};
  }
};

using Trajectory = std::span<const Knot>;

/// Every trajectory ends with this many segments in which the fish stops. It swims them only if it finds no
/// new trajectory that is clear.
inline constexpr std::size_t kStopSegments = 2;
/// A swimmer's trajectory is one segment and then the stop.
inline constexpr std::size_t kSwimKnots = 2 + kStopSegments;

/// Avoidance relies on the nose turning by no more than 0.8 radians in one segment. This is that cosine.
inline constexpr double kLeastSegmentCosine = 0.697;

/// Returns the direction in which a fish that has just turned to `nose` is moved. Only Z is rounded as a knot
/// stores it. Either rounding would do, but takes are chaotic, and saved ones depend on this one to the bit.
/// Reading X and Y back from the knot is no substitute: gcc 12 skips that rounding when it vectorises.
inline Vec3 travelDirection(Vec3 nose) { return {nose.x, nose.y, static_cast<float>(nose.z)}; }

/// Returns the knot one tick after `from`, for a fish that is then heading along `nose` at `speed`.
inline Knot nextKnot(const Knot& from, Vec3 nose, double speed, double tick) {
  Knot to;
  to.face(nose);
  to.speed = static_cast<float>(speed);
  to.position = from.position + (from.velocity() + travelDirection(nose) * to.speed) * (tick / 2);
  return to;
}

/// Fills in the last knots of a trajectory, so that the fish goes straight on in `direction` and stops.
inline void endWithStop(std::span<Knot> trajectory, Vec3 direction, double tick) {
  JOSTLE_ASSERT(trajectory.size() > kStopSegments);
  const auto slowedTo = [&](const Knot& from, float speed) {
    return Knot{from.position + (direction * from.speed + direction * speed) * (tick / 2), from.facing,
                speed};
  };
  const std::span knots = trajectory.last<1 + kStopSegments>();
  knots[1] = slowedTo(knots[0], knots[0].speed / 2);
  knots[2] = slowedTo(knots[1], 0);
}

/// Returns a swimmer's anchor: about the middle of the water that it will reserve, seen from above.
inline Vec3 anchorOf(const Knot& now, double tick) {
  return level(now.position + now.velocity() * (0.9 * tick));
}

/// One segment as a polynomial in `share`, which runs from 0 to 1.
struct Segment {
  Segment(Trajectory trajectory, std::size_t index, double tick) {
    JOSTLE_ASSERT(index + 1 < trajectory.size());
    const Knot& from = trajectory[index];
    start = from.position;
    linear = from.velocity() * tick;
    square = (trajectory[index + 1].velocity() - from.velocity()) * (tick / 2);
  }

  [[nodiscard]] Vec3 position(double share) const { return start + (linear + square * share) * share; }
  /// Returns the velocity in lengths a tick, not a second.
  [[nodiscard]] Vec3 travel(double share) const { return linear + square * (2 * share); }

  Vec3 start;
  Vec3 linear;
  Vec3 square;
};

}  // namespace jostle::school
