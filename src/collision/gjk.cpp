// The simplex only suggests a normal. The distance is then measured along it against all the points, so a
// simplex that rounding has led astray costs time but cannot hide a contact.
#include "collision/gjk.h"

#include "geometry/closest_points.h"

namespace jostle {
namespace {

constexpr int kMostGjkRounds = 24;
constexpr double kGjkAccuracy = 0.98;

/// The corners of a simplex, each a point of the first hull less a point of the second.
using Differences = std::array<Vec3, 4>;

/// Returns how far along a segment its nearest point to the origin is, from 0 to 1.
double nearestAlong(Vec3 from, Vec3 to) {
  const double ahead = dot(from, from - to);
  const double whole = lengthSq(to - from);
  return ahead <= 0 ? 0 : ahead >= whole ? 1 : ahead / whole;
}

/// Returns the weights of the nearest point on those faces of a tetrahedron that the origin is outside of.
/// If there is no such face, it returns the weights of the origin.
std::array<double, 4> nearestOnTetrahedron(const Differences& w) {
  const Vec3 first = cross(w[0], w[1]);
  const Vec3 last = cross(w[2], w[3]);
  std::array<double, 4> volumes{dot(w[1], last), -dot(w[0], last), dot(w[3], first), -dot(w[2], first)};
  const double whole = volumes[0] + volumes[1] + volumes[2] + volumes[3];
  std::array<double, 4> best{};
  double least_sq = kInfinity;
  for (std::size_t k = 0; k < 4; ++k) {
    if (volumes[k] * whole > 0) continue;
    const Triangle face{w[(k + 1) % 4], w[(k + 2) % 4], w[(k + 3) % 4]};
    const Vec3 weights = nearestToOrigin(face);
    const double distance_sq = lengthSq(blend(face, weights));
    if (distance_sq >= least_sq) continue;
    least_sq = distance_sq;
    best[k] = 0;
    best[(k + 1) % 4] = weights.x;
    best[(k + 2) % 4] = weights.y;
    best[(k + 3) % 4] = weights.z;
  }
  if (least_sq < kInfinity) return best;
  for (double& volume : volumes) volume /= whole;
  return volumes;
}

/// Keeps only the corners that the simplex's nearest point to the origin needs, and returns that point.
Vec3 reduceSimplex(Simplex& simplex, Differences& w) {
  std::array<double, 4> weights{1};
  if (simplex.count == 2) {
    const double share = nearestAlong(w[0], w[1]);
    weights = {1 - share, share};
  } else if (simplex.count == 3) {
    const Vec3 shares = nearestToOrigin({w[0], w[1], w[2]});
    weights = {shares.x, shares.y, shares.z};
  } else if (simplex.count == 4) {
    weights = nearestOnTetrahedron(w);
  }
  std::size_t kept = 0;
  Vec3 nearest;
  for (std::size_t k = 0; k < simplex.count; ++k) {
    nearest += w[k] * weights[k];
    w[kept] = w[k];
    simplex.weights[kept] = weights[k];
    for (auto& points : simplex.points) points[kept] = points[k];
    kept += weights[k] > 0 ? 1 : 0;
  }
  simplex.count = kept;
  return nearest;
}

}  // namespace

Separation separateHulls(const PlacedHull& a, const PlacedHull& b, Vec3 hint, double enough,
                         Simplex& simplex) {
  Differences w;
  for (std::size_t k = 0; k < simplex.count; ++k)
    w[k] = a.point(simplex.points[0][k]) - b.point(simplex.points[1][k]);
  Separation found{-kInfinity, hint};
  double upper = kInfinity;
  for (int round = 0;; ++round) {
    Vec3 normal = hint;
    if (simplex.count > 0) {
      const Vec3 nearest = reduceSimplex(simplex, w);
      // The nearest point itself is too noisy a normal when the gap is tiny and a face is large.
      normal = simplex.count == 3 ? cross(w[1] - w[0], w[2] - w[0]) : nearest;
      const double side = dot(normal, nearest);
      if (simplex.count == 4 || side == 0) return {-kInfinity, found.normal};
      normal = normal * std::copysign(1 / length(normal), side);
      const double distance = dot(normal, nearest);
      if (distance >= upper || round == kMostGjkRounds) return found;
      upper = distance;
    }
    const Hull::Support low = a.hull.support(transposedTimes(a.matrix.linear, -normal));
    const Hull::Support high = b.hull.support(transposedTimes(b.matrix.linear, normal));
    const double plane = high.height + dot(b.matrix.translation, normal);
    const double distance = dot(a.matrix.translation, normal) - low.height - plane;
    found = {distance - low.slack - high.slack, normal, plane + high.slack};
    if (distance >= kGjkAccuracy * upper || found.distance > enough) return found;
    simplex.points[0][simplex.count] = low.point;
    simplex.points[1][simplex.count] = high.point;
    w[simplex.count++] = a.point(low.point) - b.point(high.point);
  }
}

}  // namespace jostle
