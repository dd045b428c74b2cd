#pragma once

#include <span>
#include <unordered_set>

#include "base/check.h"
#include "collision/world.h"

namespace jostle {

/// The ids in the order given, without repeats. Throws InputError if one is not in the scene.
inline std::vector<ObjectId> checkedIds(const SceneState& scene, std::span<const ObjectId> ids,
                                        std::string_view name) {
  std::vector<ObjectId> distinct;
  std::unordered_set<ObjectId> seen;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    if (!scene.world.contains(ids[k])) scene.checkId(ids[k], element(name, k));
    if (seen.insert(ids[k]).second) distinct.push_back(ids[k]);
  }
  return distinct;
}

inline void checkNoDrag(const SceneState& scene) {
  if (scene.dragging) refuse("the scene has an open drag; finish or cancel it first");
}

}  // namespace jostle
