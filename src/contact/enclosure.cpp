#include "contact/enclosure.h"

#include "collision/ray_cast.h"

namespace jostle {
namespace {

/// A hollow this many times the size of what is in it is taken for a room.
constexpr double kRoomSizes = 4;

/// Returns how far a ray goes to meet an object from behind, or infinity if it meets the front first, or
/// nothing.
double depthBehind(const MeshInstance& object, Vec3 point, Vec3 direction) {
  const std::optional<TriangleHit> hit = castRay(object, {point, direction, object.size()});
  return hit && dot(object.normal(hit->triangle), direction) > 0 ? hit->time : kInfinity;
}

Vec3 pointOn(const MeshInstance& instance) {
  const Triangle first = instance.triangle(0);
  return (first[0] + first[1] + first[2]) / 3;
}

}  // namespace

bool encloses(const MeshInstance& outer, Vec3 point, Vec3 up) {
  if (!intersect(outer.bounds(), {point, point})) return false;
  // The rays vote, since a mesh may have a few faces that are flipped or doubled.
  const Vec3 side = perpendicular(up);
  int lead = 0;
  for (const Vec3 way : {up, side, -side, cross(up, side), cross(side, up), -up}) {
    const std::optional<TriangleHit> hit = castRay(outer, {point, way, outer.size()});
    if (!hit && way != -up) return false;
    if (hit) lead += dot(outer.normal(hit->triangle), way) > 0 ? 1 : -1;
  }
  return lead > 0;
}

bool encloses(const MeshInstance& outer, const MeshInstance& inner, Vec3 up) {
  return intersect(outer.bounds(), {inner.centre(), inner.centre()}) && encloses(outer, pointOn(inner), up);
}

bool isInside(const MeshInstance& inner, const MeshInstance& outer) {
  const Vec3 point = pointOn(inner);
  double narrowest = kInfinity;
  for (const Vec3 axis : Mat3{}.column) {
    const double width = depthBehind(outer, point, axis) + depthBehind(outer, point, -axis);
    if (width == kInfinity) return false;
    narrowest = std::min(narrowest, width);
  }
  return narrowest < kRoomSizes * inner.size();
}

}  // namespace jostle
