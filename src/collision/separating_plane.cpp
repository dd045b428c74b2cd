// The plane is found by the GJK ray cast (van den Bergen, "Ray Casting against General Convex Objects"). The
// translations at which two hulls meet form a convex set, and the cast is a ray against that set. Each plane
// is measured against every point of both meshes, so a search that ends early costs time but is never wrong.
#include "collision/separating_plane.h"

#include "geometry/closest_points.h"

namespace jostle {
namespace {

/// For a mesh with more points than this, fitting a plane costs more than the casts that it spares.
constexpr std::size_t kMostHullPoints = 1024;

/// A search ends when the hulls are within so many stop distances, or after so many steps.
constexpr double kHullsMeetStops = 1.2;
constexpr int kMaxHullSteps = 20;

/// Hulls that lie in each other are not tried again until they have shifted by this share of the smaller
/// size.
constexpr double kEntwinedShare = 0.05;

/// Returns the point of an instance that is furthest along a direction, leaving out its translation. The
/// plane rests on this point, so the single precision of `FarthestPoint` would not do.
Vec3 furthestPoint(const MeshInstance& instance, Vec3 direction) {
  const Vec3 local = transposedTimes(instance.matrix.linear, direction);
  const std::vector<Vec3>& points = instance.mesh->loaded().points;
  const Vec3* furthest = &points.front();
  double most = -kInfinity;
  for (const Vec3& point : points) {
    const double along = dot(point, local);
    furthest = along > most ? &point : furthest;
    most = std::max(most, along);
  }
  return instance.matrix.linear * *furthest;
}

/// Returns the vector to a point from the nearest point of a triangle, which may be degenerate.
Vec3 awayFrom(const Triangle& triangle, Vec3 point) {
  const Triangle around = shifted(triangle, -point);
  const Vec3 weights = nearestToOrigin(around);
  const Vec3 away = -blend(around, weights);
  if (largest(-weights) >= 0) return away;
  // Over a large face, only its own normal is exact enough for a tiny gap.
  const Vec3 normal = normalized(areaNormal(triangle));
  return normal * dot(away, normal);
}

/// Puts a new corner in place of the one whose loss leaves the triangle nearest to a point.
Triangle withCorner(const Triangle& triangle, Vec3 corner, Vec3 point) {
  Triangle best = triangle;
  double least_sq = kInfinity;
  for (int k = 0; k < 3; ++k) {
    const Triangle face{corner, triangle[k], triangle[(k + 1) % 3]};
    const double distance_sq = lengthSq(awayFrom(face, point));
    if (distance_sq >= least_sq) continue;
    least_sq = distance_sq;
    best = face;
  }
  return best;
}

Vec3 apartIn(const StraightCast& cast) {
  return cast.mover.matrix.translation - cast.obstacle.matrix.translation;
}

/// Returns a unit direction that is likely to lead from the obstacle to the mover.
Vec3 guessNormal(const StraightCast& cast) {
  const Vec3 centre = cast.mover.centre();
  const Aabb box = cast.obstacle.bounds();
  const Vec3 from_box = centre - max(box.low, min(box.high, centre));
  return normalized(from_box != Vec3{} ? from_box : centre - box.centre());
}

}  // namespace

double SeparatingPlane::clearRun(const StraightCast& cast) const {
  const double room = dot(normal_, apartIn(cast)) - reach_ - cast.stop;
  const double closing = -dot(normal_, cast.direction);
  return room <= 0 ? 0 : closing <= 0 ? kInfinity : room / closing;
}

void SeparatingPlane::fit(const StraightCast& cast, double length) {
  for (const MeshInstance* instance : {&cast.mover, &cast.obstacle}) {
    const std::size_t count = instance->mesh->loaded().points.size();
    if (count == 0 || count > kMostHullPoints) return;
  }
  const Vec3 apart = apartIn(cast);
  if (entwined_at_ && jostle::length(apart - *entwined_at_) <
                          kEntwinedShare * std::min(cast.mover.size(), cast.obstacle.size()))
    return;

  double run = clearRun(cast);
  Vec3 normal = normal_ != Vec3{} ? normal_ : guessNormal(cast);
  Triangle simplex;
  double distance = kInfinity;
  for (int step = 0; step < kMaxHullSteps && run < length; ++step) {
    // Measure the plane with this normal, and keep it if it shows more of the way.
    const Vec3 corner = furthestPoint(cast.obstacle, normal) - furthestPoint(cast.mover, -normal);
    SeparatingPlane tried;
    tried.normal_ = normal;
    tried.reach_ = dot(normal, corner);
    if (tried.clearRun(cast) > run) {
      *this = tried;
      run = clearRun(cast);
      distance = kInfinity;
      if (run >= length) break;
    }

    // The next normal leads from the corners so far to where the mover has got.
    const Vec3 point = apart + cast.direction * run;
    simplex = step == 0 ? Triangle{corner, corner, corner} : withCorner(simplex, corner, point);
    const Vec3 away = awayFrom(simplex, point);
    const double nearer = jostle::length(away);
    if (nearer >= distance || nearer < kHullsMeetStops * cast.stop) break;
    distance = nearer;
    normal = away / nearer;

    // A plane that the mover is leaving says nothing of the way so far. Blend it with the last one into a
    // plane that the mover runs along.
    const double leaving = dot(normal, cast.direction);
    if (run > 0 && leaving > 0)
      normal = normalized(normal * -dot(normal_, cast.direction) + normal_ * leaving);
  }
  if (run == 0) entwined_at_ = apart;
}

}  // namespace jostle
