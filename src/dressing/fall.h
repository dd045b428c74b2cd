// A fall is a drag along one line, to a point beneath the whole scene.
#pragma once

#include "scene/world.h"

namespace jostle {

struct Fall {
  Vec3 by;
  /// What the objects land on.
  std::vector<ObjectId> supports;
};

/// Returns how these objects would fall as one, or nothing if they would fall for ever. The objects in
/// `ignore` are no obstacle.
std::optional<Fall> findFall(const World& world, std::span<const ObjectId> ids,
                             std::span<const ObjectId> ignore = {});

}  // namespace jostle
