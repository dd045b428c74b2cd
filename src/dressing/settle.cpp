#include "dressing/heap.h"
#include "dressing/untangle.h"
#include "jostle/dressing.h"

namespace jostle {
namespace {

std::vector<std::size_t> settleChecked(SceneState& state, std::span<const Group> groups,
                                       const SettleOptions& options, const Progress& progress) {
  checkNoDrag(state);
  checkBetween(options.friction, 0, kMaxFriction, "friction");
  Edit edit(state.world);
  untangle(edit, groups, [&](double share) { return !progress || progress(0.1 * share); });
  Scales scales;
  Heap heap(edit, scales, {options.friction, options.upright}, groups, [&](std::size_t seen) {
    report(progress, 0.1 + 0.8 * static_cast<double>(seen) / static_cast<double>(groups.size()));
  });
  std::vector<std::size_t> landed = heap.settle();
  report(progress, 1);
  edit.keep();
  return landed;
}

}  // namespace

std::vector<ObjectId> settle(Scene& scene, std::span<const ObjectId> ids, const SettleOptions& options,
                             const Progress& progress) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  const std::vector<Group> groups = checkedSingles(state, ids);
  return idsOf(groups, settleChecked(state, groups, options, progress));
}

std::vector<std::size_t> settleGroups(Scene& scene, std::span<const Group> groups,
                                      const SettleOptions& options, const Progress& progress) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  return settleChecked(state, checkedGroups(state, groups), options, progress);
}

}  // namespace jostle
