// Exact tests on pairs of triangles, in double precision. Degenerate ones act as segments or points.
#pragma once

#include <array>

#include "base/affine.h"

namespace jostle {

using Triangle = std::array<Vec3, 3>;

inline Triangle operator*(const Affine& m, const Triangle& t) { return {m * t[0], m * t[1], m * t[2]}; }
inline Triangle shifted(const Triangle& t, Vec3 by) { return {t[0] + by, t[1] + by, t[2] + by}; }
/// From corner `k` to the next.
inline Vec3 edge(const Triangle& t, int k) { return t[(k + 1) % 3] - t[k]; }
/// Twice the area long.
inline Vec3 areaNormal(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }
inline Vec3 blend(const Triangle& t, Vec3 weights) {
  return t[0] * weights.x + t[1] * weights.y + t[2] * weights.z;
}
inline double lowest(const Triangle& t, Vec3 axis) {
  return std::min({dot(t[0], axis), dot(t[1], axis), dot(t[2], axis)});
}
inline double highest(const Triangle& t, Vec3 axis) {
  return std::max({dot(t[0], axis), dot(t[1], axis), dot(t[2], axis)});
}
/// How far `a` lies beyond `b` along a unit axis; negative if their shadows on it overlap.
inline double separationAlong(const Triangle& a, const Triangle& b, Vec3 axis) {
  return lowest(a, axis) - highest(b, axis);
}

/// Where on a triangle its nearest point lies: within edge 0, 1 or 2, or one of these.
inline constexpr int kAtCorner = -1;
inline constexpr int kOnFace = 3;

struct Separation {
  /// The distance, measured along `normal` and so never too large. Zero or less if they cross.
  double distance = -kInfinity;
  Vec3 normal;   ///< From b to a.
  Vec3 weights;  ///< Barycentric coordinates of a's nearest point.
  int feature_a = kAtCorner;
  int feature_b = kAtCorner;

  /// True where the normal swings as the triangles slide: corner on corner, corner on edge.
  [[nodiscard]] bool isRound() const {
    return feature_a != kOnFace && feature_b != kOnFace && (feature_a == kAtCorner || feature_b == kAtCorner);
  }
};

Separation separation(const Triangle& a, const Triangle& b);

/// How far `a` must travel along a unit direction to have left `b` behind by `gap`; may be infinite.
double exitDistance(const Triangle& a, const Triangle& b, Vec3 direction, double gap);

/// The shortest shift that would part two crossing triangles.
double penetration(const Triangle& a, const Triangle& b);

/// Parameters in [0, 1] of the nearest points of the segments p + s u and q + t v.
struct SegmentParameters {
  double s;
  double t;
};
SegmentParameters nearestOnSegments(Vec3 p, Vec3 u, Vec3 q, Vec3 v);

}  // namespace jostle
