// Triangles in double precision, and their projections onto an axis.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "jostle/math.h"
#include "jostle/mesh.h"

namespace jostle {

using Triangle = std::array<Vec3, 3>;

inline Triangle triangleOf(std::span<const Vec3> points, const Corners& corners) {
  return {points[corners[0]], points[corners[1]], points[corners[2]]};
}
inline Triangle operator*(const Affine& m, const Triangle& t) { return {m * t[0], m * t[1], m * t[2]}; }
inline Triangle shifted(const Triangle& t, Vec3 by) { return {t[0] + by, t[1] + by, t[2] + by}; }
/// Returns the vector from corner `k` to the next.
inline Vec3 edge(const Triangle& t, int k) { return t[(k + 1) % 3] - t[k]; }
/// Returns the normal, with a length of twice the area.
inline Vec3 areaNormal(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }
/// Returns the point that has these barycentric coordinates.
inline Vec3 blend(const Triangle& t, Vec3 weights) {
  return t[0] * weights.x + t[1] * weights.y + t[2] * weights.z;
}
inline double lowest(const Triangle& t, Vec3 axis) {
  return std::min({dot(t[0], axis), dot(t[1], axis), dot(t[2], axis)});
}
inline double highest(const Triangle& t, Vec3 axis) {
  return std::max({dot(t[0], axis), dot(t[1], axis), dot(t[2], axis)});
}
/// Returns how far `a` lies beyond `b` along a unit axis. It is negative if their projections overlap.
inline double separationAlong(const Triangle& a, const Triangle& b, Vec3 axis) {
  return lowest(a, axis) - highest(b, axis);
}

/// Keeps the part of a convex polygon that is in front of a plane, by Sutherland and Hodgman's method.
inline void clipPolygon(std::vector<Vec3>& polygon, Vec3 on_plane, Vec3 normal, double margin = 0) {
  const auto depth = [&](Vec3 point) { return dot(point - on_plane, normal) - margin; };
  std::vector<Vec3> kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3 from = polygon[i];
    const Vec3 to = polygon[(i + 1) % polygon.size()];
    if (depth(from) > 0) kept.push_back(from);
    if ((depth(from) > 0) != (depth(to) > 0))
      kept.push_back(lerp(from, to, depth(from) / (depth(from) - depth(to))));
  }
  polygon = std::move(kept);
}

}  // namespace jostle
