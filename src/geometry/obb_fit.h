// Fitting an oriented bounding box to triangles.
#pragma once

#include "base/aabb.h"
#include "geometry/obb_node.h"
#include "geometry/triangle.h"

namespace jostle {

struct Obb {
  Vec3 centre;
  Mat3 axes;
  Vec3 half;
};

/// Returns the box that has this extent along its axes, measured from `origin`.
inline Obb obbOf(Vec3 origin, const Mat3& axes, const Aabb& extent) {
  return {origin + axes * extent.centre(), axes, extent.extent() * 0.5};
}

/// Returns good axes for a box round some triangles, from a look at as many as `storage` can hold the corners
/// of.
Mat3 chooseAxes(std::span<const Vec3> points, std::span<const Corners> triangles, std::span<Vec3> storage);

/// Returns a tight box round some triangles. It is as thin as they are if they lie in a plane.
Obb fitObb(std::span<const Vec3> points, std::span<const Corners> triangles);

/// Gives a node, which must have started as all zeros, its next child.
void addChild(ObbNode& node, Child child, const Obb& box);

/// Returns true if a cut leaves so few on one side that such cuts would make a tree too deep.
inline bool isLopsided(std::size_t left, std::size_t count) {
  return std::min(left, count - left) <= count / 32;
}

}  // namespace jostle
