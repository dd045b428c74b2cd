// The ray cast against a whole world. The public cast, the preview and the school all use it.
#pragma once

#include "collision/ray_cast.h"
#include "collision/wide_bvh.h"
#include "scene/world.h"

namespace jostle {

struct WorldHit {
  ObjectId object = 0;
  double time = 0;
  Vec3 normal;                 ///< Of unit length, facing the ray.
  std::uint32_t triangle = 0;  ///< The index in the mesh's tree.
};

/// Returns the nearest hit, or with `any_hit` some hit that has no normal. Of objects that are equally near,
/// it takes the lowest id. `ignore` must be in ascending order. A caller with many rays can pass a `wide`
/// snapshot of the broad phase.
std::optional<WorldHit> castRay(const World& world, const Ray& ray, std::span<const ObjectId> ignore = {},
                                const WideBvh* wide = nullptr);

/// Does the same, but passes through each object for which `is_passed` returns true.
std::optional<WorldHit> castRayPast(const World& world, const Ray& ray,
                                    const std::function<bool(ObjectId)>& is_passed);

/// Returns the corner of the triangle that was hit which is nearest to `point`.
Vec3 nearestCorner(const World& world, const WorldHit& hit, Vec3 point);

}  // namespace jostle
