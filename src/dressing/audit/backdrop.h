// Finds the ground of a set, and the sky domes that are round it.
#pragma once

#include "scene/world.h"

namespace jostle {

struct Scenery {
  /// The largest object that is no backdrop. It is one of `fixed`, if that is given.
  std::optional<ObjectId> ground;
  /// The objects that surround the set and hold nothing up, in ascending order.
  std::vector<ObjectId> backdrops;
};

Scenery findScenery(const World& world, const std::optional<std::vector<ObjectId>>& fixed);

}  // namespace jostle
