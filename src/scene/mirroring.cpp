#include "jostle/mirroring.h"

#include "base/check.h"
#include "base/tolerances.h"
#include "scene/scene_state.h"

namespace jostle {

SceneChanges takeChanges(Scene& scene) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  SceneChanges changes;
  for (const ObjectId id : state.world.takeChanged())
    (state.world.contains(id) ? changes.placed : changes.removed).push_back(id);
  return changes;
}

void reconfigure(Scene& scene, Vec3 up, bool single_precision) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  state.checkNoDrag();
  state.world.setFrame(checkedDirection(up, "up"), single_precision ? kFloatRounding : 0);
}

}  // namespace jostle
