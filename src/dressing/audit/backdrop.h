// Finds the ground of a set, the water that is on it, and the sky domes that are round it.
#pragma once

#include "scene/world.h"

namespace jostle {

struct Scenery {
  /// If `fixed` is not given, the largest object that is no backdrop, and any terrain and water that meet.
  std::vector<ObjectId> grounds;
  /// Those of the grounds that hold up what touches them, but that anything may cross.
  std::vector<ObjectId> waters;
  /// If `fixed` is not given, the other objects that may well be part of the ground.
  std::vector<ObjectId> like_ground;
  /// The objects that surround the set and hold nothing up, in ascending order.
  std::vector<ObjectId> backdrops;
};

Scenery findScenery(const World& world, const std::optional<std::vector<ObjectId>>& fixed);

}  // namespace jostle
