// The narrow phase's exact tests on pairs of triangles, in double precision. A degenerate triangle acts as a
// segment or a point.
#pragma once

#include "geometry/triangle.h"

namespace jostle {

/// A closest point lies on a feature of its triangle: within edge 0, 1 or 2, at a corner, or on the face.
inline constexpr int kAtCorner = -1;
inline constexpr int kOnFace = 3;

struct ClosestPoints {
  /// The distance is measured along `normal`, and so is never too large. It is zero or less if they cross.
  double distance = -kInfinity;
  Vec3 normal;   ///< From b to a.
  Vec3 weights;  ///< The barycentric coordinates of a's closest point.
  int feature_a = kAtCorner;
  int feature_b = kAtCorner;

  /// Returns true if the normal swings as the triangles slide, as it does for a corner on a corner or an
  /// edge.
  [[nodiscard]] bool isRound() const {
    return feature_a != kOnFace && feature_b != kOnFace && (feature_a == kAtCorner || feature_b == kAtCorner);
  }
};

ClosestPoints closestPoints(const Triangle& a, const Triangle& b);

/// Returns how far `a` must travel along a unit direction to leave `b` behind by `gap`. It may be infinite.
double exitDistance(const Triangle& a, const Triangle& b, Vec3 direction, double gap);

/// Returns the length of the shortest shift that would part two crossing triangles.
double penetration(const Triangle& a, const Triangle& b);

/// Returns the barycentric coordinates of the point of a triangle that is nearest to the origin.
Vec3 nearestToOrigin(const Triangle& triangle);

/// The parameters, each from 0 to 1, of the closest points of the segments p + s u and q + t v.
struct SegmentParameters {
  double s;
  double t;
};
SegmentParameters nearestOnSegments(Vec3 p, Vec3 u, Vec3 q, Vec3 v);

}  // namespace jostle
