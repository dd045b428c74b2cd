#include "dressing/untangle.h"
#include "jostle/dressing.h"

namespace jostle {
namespace {

std::vector<std::size_t> separateChecked(SceneState& state, std::span<const Group> groups,
                                         const Progress& progress) {
  checkNoDrag(state);
  Edit edit(state.world);
  std::vector<std::size_t> clear = untangle(edit, groups, progress);
  report(progress, 1);
  edit.keep();
  return clear;
}

}  // namespace

std::vector<ObjectId> separate(Scene& scene, std::span<const ObjectId> ids, const Progress& progress) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  const std::vector<Group> groups = checkedSingles(state, ids);
  return idsOf(groups, separateChecked(state, groups, progress));
}

std::vector<std::size_t> separateGroups(Scene& scene, std::span<const Group> groups,
                                        const Progress& progress) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  return separateChecked(state, checkedGroups(state, groups), progress);
}

}  // namespace jostle
