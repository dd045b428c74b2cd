// Distances to line segments, such as the spine of a fish or the way that it swims.
#pragma once

#include "geometry/closest_points.h"
#include "school/state/clamp.h"

namespace jostle::school {

/// Returns the share of `way` at which a segment from the origin comes nearest to a point. For a segment of
/// no length it is 0.
inline double nearestShare(Vec3 point, Vec3 way) {
  return fastClamp(dot(point, way) / (lengthSq(way) + 1e-300), 0, 1);
}

/// Returns the offset of a point from the nearest place on a segment that runs from the origin by `way`.
inline Vec3 offsetFromSegment(Vec3 point, Vec3 way) { return point - way * nearestShare(point, way); }

/// The axis of a capsule, which reaches `half` to either side of its centre.
struct Spine {
  Vec3 centre;
  Vec3 half;
};

inline double distanceBetween(const Spine& a, const Spine& b) {
  const Vec3 between = (a.centre - a.half) - (b.centre - b.half);
  const auto [s, t] = nearestOnSegments(between, a.half * 2, {}, b.half * 2);
  return length(between + a.half * (2 * s) - b.half * (2 * t));
}

}  // namespace jostle::school
