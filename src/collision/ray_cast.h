// The ray cast against one mesh instance.
#pragma once

#include <optional>

#include "geometry/mesh_instance.h"

namespace jostle {

/// The points origin + travel * time, for times from 0 up to `limit`.
struct Ray {
  Vec3 origin;
  Vec3 travel;
  double limit = kInfinity;
  /// Set this if any hit will do, as for a shadow. The cast then ends at the first that it finds.
  bool any_hit = false;
};

struct TriangleHit {
  std::uint32_t triangle = 0;  ///< The index in the mesh's tree.
  double time = 0;
};

/// Returns the nearest triangle that the ray meets, from either side. No ray slips between two triangles that
/// share an edge.
std::optional<TriangleHit> castRay(const MeshInstance& instance, const Ray& ray);

/// Returns when a ray from the origin meets the plane of a triangle.
inline double timeToPlane(const Triangle& triangle, Vec3 travel) {
  const Vec3 normal = areaNormal(triangle);
  return dot(triangle[0], normal) / dot(travel, normal);
}

}  // namespace jostle
