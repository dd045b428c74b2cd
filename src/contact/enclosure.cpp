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

bool encloses(const MeshInstance& outer, Vec3 point, Vec3 up, Underside underside) {
  if (!intersect(outer.bounds(), {point, point})) return false;
  // The rays vote, since a mesh may have a few faces that are flipped or doubled.
  const Vec3 side = perpendicular(up);
  int lead = 0;
  for (int cell = 26; cell >= 0;
       --cell) {  // toward the faces, edges and corners of a cube, from the top down
    const int rise = cell / 9 - 1;
    const int row = cell / 3 % 3 - 1;
    const Vec3 way = up * rise + side * row + cross(up, side) * (cell % 3 - 1);
    if (way == Vec3{}) continue;
    const std::optional<TriangleHit> hit = castRay(outer, {point, way, outer.size()});
    if (!hit && (rise >= 0 || underside == Underside::kClosed)) return false;
    if (hit) lead += dot(outer.normal(hit->triangle), way) > 0 ? 1 : -1;
  }
  return lead > 0;
}

bool encloses(const MeshInstance& outer, const MeshInstance& inner, Vec3 up, Underside underside) {
  return intersect(outer.bounds(), {inner.centre(), inner.centre()}) &&
         encloses(outer, pointOn(inner), up, underside);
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
