// The distance between convex sets is their greatest separation along any axis, and for triangles that
// axis comes from a face or from a pair of edges (Larsen, Gottschalk, Lin and Manocha, "Fast Proximity
// Queries with Swept Sphere Volumes"). Measuring along the axis, instead of between two points, means
// that rounding can only make the answer too small, which is the safe side.
#include "geometry/closest_points.h"

#include <optional>

namespace jostle {
namespace {

struct CornerOverFace {
  double distance;
  Vec3 normal;  // from the face to the corner
  int corner;
  Vec3 weights;  // of the corner's foot on the face
  [[nodiscard]] bool inside() const { return std::min({weights.x, weights.y, weights.z}) >= 0; }
};

/// Returns the corner of `other` that is nearest to the plane of `face`, if all three lie on one side of it.
std::optional<CornerOverFace> cornerOverFace(const Triangle& face, const Triangle& other) {
  const Vec3 u = face[1] - face[0];
  const Vec3 v = face[2] - face[0];
  const Vec3 area = cross(u, v);
  const double area_sq = lengthSq(area);
  if (area_sq <= 1e-20 * lengthSq(u) * lengthSq(v)) return {};
  Vec3 normal = area * (1 / std::sqrt(area_sq));
  if (dot(other[0] - face[0], normal) < 0) normal = -normal;
  const Vec3 heights{dot(other[0] - face[0], normal), dot(other[1] - face[0], normal),
                     dot(other[2] - face[0], normal)};
  const int corner = largestAxis(-heights);
  if (at(heights, corner) <= 0) return {};
  const Vec3 w = other[corner] - face[0];
  const double s = dot(cross(w, v), area) / area_sq;
  const double t = dot(cross(u, w), area) / area_sq;
  // A sliver's normal is inexact, so its own corners are not quite level.
  const double warp = std::max({0.0, dot(u, normal), dot(v, normal)});
  return CornerOverFace{at(heights, corner) - warp, normal, corner, {1 - s - t, s, t}};
}

/// Returns the direction between two closest points, rebuilt from the edges. The plain difference is too
/// noisy when the gap is tiny and the edges are long.
Vec3 edgeNormal(Vec3 between, Vec3 u, bool within_u, Vec3 v, bool within_v) {
  if (within_u && within_v) {
    const Vec3 both = cross(u, v);
    if (lengthSq(both) > 1e-14 * lengthSq(u) * lengthSq(v)) {
      return normalized(dot(both, between) < 0 ? -both : both);
    }
  }
  if (!within_u && !within_v) return normalized(between);
  const Vec3 along = within_u ? u : v;
  return normalized(between - along * (dot(between, along) / lengthSq(along)));
}

/// Calls `visit` with each unit axis that can separate two triangles, including coplanar ones.
template <class Visit>
void forEachAxis(const Triangle& a, const Triangle& b, const Visit& visit) {
  const auto offer = [&](Vec3 axis) {
    if (lengthSq(axis) > 0) visit(normalized(axis));
  };
  const Vec3 normal_a = areaNormal(a);
  const Vec3 normal_b = areaNormal(b);
  offer(normal_a);
  offer(normal_b);
  for (int i = 0; i < 3; ++i) {
    offer(cross(normal_a, edge(a, i)));
    offer(cross(normal_b, edge(b, i)));
    for (int j = 0; j < 3; ++j) offer(cross(edge(a, i), edge(b, j)));
  }
}

}  // namespace

// The regions of the corners, the edges and the face are told apart as in Ericson's "Real-Time Collision
// Detection", section 5.1.5.
Vec3 nearestToOrigin(const Triangle& triangle) {
  const Vec3 u = triangle[1] - triangle[0];
  const Vec3 v = triangle[2] - triangle[0];
  const Vec3 along_u{-dot(u, triangle[0]), -dot(u, triangle[1]), -dot(u, triangle[2])};
  const Vec3 along_v{-dot(v, triangle[0]), -dot(v, triangle[1]), -dot(v, triangle[2])};
  const Vec3 areas = cross(along_u, along_v);
  if (areas.x > 0 && areas.y > 0 && areas.z > 0) return areas * (1 / (areas.x + areas.y + areas.z));
  const auto between = [](double before, double after) { return before / (before + after); };
  if (areas.z <= 0 && along_u.x > 0 && along_u.y < 0) {
    const double share = between(along_u.x, -along_u.y);
    return {1 - share, share, 0};
  }
  if (areas.y <= 0 && along_v.x > 0 && along_v.z < 0) {
    const double share = between(along_v.x, -along_v.z);
    return {1 - share, 0, share};
  }
  if (areas.x <= 0 && along_v.y > along_u.y && along_u.z > along_v.z) {
    const double share = between(along_v.y - along_u.y, along_u.z - along_v.z);
    return {0, 1 - share, share};
  }
  Vec3 corner;
  at(corner, largestAxis(-Vec3{lengthSq(triangle[0]), lengthSq(triangle[1]), lengthSq(triangle[2])})) = 1;
  return corner;
}

SegmentParameters nearestOnSegments(Vec3 p, Vec3 u, Vec3 q, Vec3 v) {
  const auto ratio = [](double top, double bottom) {
    return top <= 0 || bottom <= 0 ? 0 : top >= bottom ? 1 : top / bottom;
  };
  const Vec3 w = q - p;
  const Vec3 both = cross(u, v);  // uu vv - uv uv would cancel for nearly parallel segments
  const double uv = dot(u, v);
  const double s = ratio(dot(cross(w, v), both), lengthSq(both));
  const double t = ratio(uv * s - dot(v, w), lengthSq(v));
  if (t > 0 && t < 1) return {s, t};
  return {ratio(uv * t + dot(u, w), lengthSq(u)), t};
}

ClosestPoints closestPoints(const Triangle& a, const Triangle& b) {
  ClosestPoints best;
  if (const auto over = cornerOverFace(b, a)) {
    best = {over->distance, over->normal, {}, kAtCorner, kOnFace};
    at(best.weights, over->corner) = 1;
    if (over->inside()) return best;
  }
  if (const auto over = cornerOverFace(a, b); over && over->inside()) {
    return {over->distance, -over->normal, over->weights, kOnFace, kAtCorner};
  } else if (over && over->distance > best.distance) {  // NOLINT(readability-else-after-return)
    best = {over->distance, -over->normal, {}, kOnFace, kAtCorner};
  }

  double least_sq = kInfinity;
  for (int i = 0; i < 3; ++i) {
    const Vec3 u = edge(a, i);
    for (int j = 0; j < 3; ++j) {
      const Vec3 v = edge(b, j);
      const auto [s, t] = nearestOnSegments(a[i], u, b[j], v);
      const Vec3 between = (a[i] - b[j]) + u * s - v * t;
      const double between_sq = lengthSq(between);
      if (between_sq > least_sq * (1 + 1e-6)) continue;
      least_sq = std::min(least_sq, between_sq);
      best.weights = {};
      at(best.weights, i) = 1 - s;
      at(best.weights, (i + 1) % 3) = s;

      const bool within_u = s > 0 && s < 1;
      const bool within_v = t > 0 && t < 1;
      const Vec3 normal = edgeNormal(between, u, within_u, v, within_v);
      const double distance = separationAlong(a, b, normal);
      // On a tie the face's normal stays: it is the one that neighbouring triangles share.
      if (distance > best.distance + 1e-7 * std::abs(distance)) {
        best = {distance, normal, best.weights, within_u ? i : kAtCorner, within_v ? j : kAtCorner};
      }
      if (best.distance > 0 && best.distance * best.distance >= between_sq * (1 - 1e-6)) return best;
    }
  }
  return best;
}

double exitDistance(const Triangle& a, const Triangle& b, Vec3 direction, double gap) {
  double exit = kInfinity;
  forEachAxis(a, b, [&](Vec3 axis) {
    const double rate = dot(axis, direction);
    if (std::abs(rate) < 1e-6) return;
    exit = std::min(exit, (gap - separationAlong(a, b, rate > 0 ? axis : -axis)) / std::abs(rate));
  });
  return exit;
}

double penetration(const Triangle& a, const Triangle& b) {
  double depth = kInfinity;
  forEachAxis(a, b, [&](Vec3 axis) {
    depth = std::min({depth, -separationAlong(a, b, axis), -separationAlong(a, b, -axis)});
  });
  return depth == kInfinity ? 0 : std::max(depth, 0.0);
}

}  // namespace jostle
