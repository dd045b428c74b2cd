// Tells a solid, which nothing may be inside, from a room whose walls happen to face outward.
#pragma once

#include <optional>

#include "scene/world.h"

namespace jostle {

/// Returns the object in whose solid an instance lies, if there is one. The instance need not be in the
/// world, and must not cross the surface that is round it. The objects in `ignore`, which must ascend, are
/// left out.
std::optional<ObjectId> findSolidAround(const World& world, const MeshInstance& instance,
                                        std::span<const ObjectId> ignore = {});

}  // namespace jostle
