// The load of some objects: all that would fall without them.
#pragma once

#include "jostle/seating.h"
#include "scene/world.h"

namespace jostle {

/// Returns the load in ascending order. The objects in `ignore` are neither load nor support.
std::vector<ObjectId> findLoad(const World& world, std::span<const ObjectId> ids,
                               std::span<const ObjectId> ignore = {}, const PropOf& prop_of = {});

}  // namespace jostle
