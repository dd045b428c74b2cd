// Sphere casts and ray casts against the obstacles, through the broad phase and the OBB trees of a world.
#include "school/state/obstacles.h"

#include "base/assert.h"
#include "base/long_loops.h"
#include "geometry/closest_points.h"
#include "scene/query.h"
#include "school/state/spine.h"

namespace jostle::school {
namespace {

/// A search for the free radius gives up after this many triangles.
constexpr int kMostMeasured = 8;

}  // namespace

bool sphereTouches(Vec3 travel, double radius, const Triangle& triangle) {
  // Most triangles of a fine mesh are plainly in the way or plainly not. Only the rest are measured.
  const Vec3 middle = (triangle[0] + triangle[1] + triangle[2]) * (1.0 / 3);
  const Vec3 way = offsetFromSegment(middle, travel);
  if (lengthSq(way) < radius * radius) return true;
  const auto separates = [&](Vec3 axis) {
    const double gap = std::min({dot(triangle[0], axis), dot(triangle[1], axis), dot(triangle[2], axis)}) -
                       std::max(0.0, dot(travel, axis));
    return gap > 0 && gap * gap > radius * radius * lengthSq(axis);
  };
  return !separates(way) && closestPoints({{{}, travel, travel}}, triangle).distance < radius;
}

Obstacles::Obstacles(std::span<const std::pair<Mesh, Matrix4>> placed, Vec3 origin, const Mat3& inward) {
  world_.reserve(placed.size());
  longLoop(placed.size(), [&](std::size_t k) {
    const auto& [mesh, matrix] = placed[k];
    if (!mesh.triangles().empty()) world_.add(mesh, Affine{inward, {}} * shifted(toAffine(matrix), -origin));
  });
  world_.refresh();
}

bool Obstacles::isClear(Vec3 from, Vec3 to, double radius) const {
  JOSTLE_ASSERT(radius > 0);
  const Vec3 travel = to - from;
  return findsNone(from, travel, radius,
                   [&](const Triangle& triangle) { return sphereTouches(travel, radius, triangle); });
}

double Obstacles::freeRadius(Vec3 point, double most) const {
  // A sphere this large can graze thousands of triangles, so each try gives up after the first few.
  double found = 0;
  for (const double radius : {most / 2, most}) {
    int measured = 0;
    const auto stops = [&](const Triangle& triangle) {
      return ++measured > kMostMeasured || sphereTouches({}, radius, triangle);
    };
    if (!findsNone(point, {}, radius, stops)) break;
    found = radius;
  }
  return found;
}

std::optional<Obstacles::ObstacleHit> Obstacles::castRay(Vec3 from, Vec3 direction, double range) const {
  const auto hit = jostle::castRay(world_, {from, direction, range});
  if (!hit) return {};
  const MeshInstance& instance = world_.instance(hit->object);
  return ObstacleHit{hit->time, hit->normal, dot(instance.normal(hit->triangle), direction) < 0,
                     instance.bounds()};
}

}  // namespace jostle::school
