// Questions about a scene that change nothing in it.
#pragma once

#include <optional>
#include <span>

#include "jostle/scene.h"
#include "jostle/types.h"

namespace jostle {

struct RayHit {
  ObjectId object = 0;
  Vec3 point;
  double distance = 0;  ///< From the ray's origin, in the scene's units.
  Vec3 normal;          ///< The triangle's normal, of unit length, turned to face the ray.
  Vec3 corner{};        ///< The triangle's corner that is nearest to the point, for snapping.
};

/// Returns where a ray first meets a triangle, from either side, or nothing if it meets none. `direction` may
/// have any length but zero. The objects in `ignore` are left out. It may be called while a Drag is open.
std::optional<RayHit> cast(const Scene& scene, Vec3 origin, Vec3 direction,
                           std::span<const ObjectId> ignore = {}, const Progress& progress = {});

}  // namespace jostle
