// The water that a fish's capsule sweeps in one segment, and a separating axis test of it against a triangle.
//
// Each end of the spine follows a parabola, which stays within the convex hull of its three Bezier control
// points. So the whole body stays within its radius of the hull of six points.
#pragma once

#include "geometry/triangle.h"
#include "school/state/trajectory.h"

namespace jostle::school {

struct BodySweep {
  /// A fish that turns from the nose of `from` to that of `to`, in a segment of this many seconds. Its
  /// capsule has this `radius`, and a spine that reaches `half_spine` to either side of its centre.
  BodySweep(const Knot& from, const Knot& to, double seconds, double half_spine, double radius);

  /// Returns false only if the body stays clear of a triangle, which is measured from `origin`, and ends with
  /// some room to spare. A body that has that room can always move straight away from the triangle.
  [[nodiscard]] bool mayTouch(const Triangle& triangle, Vec3 origin) const;

  /// The room to spare, as a multiple of the radius.
  static constexpr double kEndRoom = 1.15;

  /// These are the control points of the tail and of the head, from the start to the end.
  std::array<Vec3, 3> tail;
  std::array<Vec3, 3> head;
  double radius;
};

}  // namespace jostle::school
