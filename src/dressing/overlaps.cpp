// Finds every overlap in a scene: the broad phase gives pairs of objects, which are then tested in parallel.

#include "base/hash_tables.h"
#include "base/progress.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "dressing/near_objects.h"
#include "jostle/dressing.h"
#include "scene/groups.h"

namespace jostle {

std::vector<std::pair<ObjectId, ObjectId>> overlaps(const Scene& scene, std::span<const Group> groups,
                                                    const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  SceneState& state = *scene.state();
  const SceneCall call(state);
  HashMap<ObjectId, std::size_t> group_of;
  const std::vector<Group> checked = checkedGroups(state, groups);
  for (std::size_t k = 0; k < checked.size(); ++k) {
    for (const ObjectId id : checked[k]) group_of[id] = k;
  }
  const auto areKin = [&](ObjectId a, ObjectId b) {
    const auto first = group_of.find(a);
    const auto second = group_of.find(b);
    return first != group_of.end() && second != group_of.end() && first->second == second->second;
  };

  World& world = state.world;
  world.refresh();
  std::vector<std::pair<ObjectId, ObjectId>> found;
  const auto test = [&](std::span<const ObjectPair> pairs) {
    std::vector<char> crossing(pairs.size());
    parallelFor(pairs.size(), [&](std::size_t k) {
      const auto [first, second] = std::minmax(pairs[k].small, pairs[k].large);
      crossing[k] = overlap(world, world.instance(first), world.instance(second)) ? 1 : 0;
    });
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      if (crossing[k] != 0) found.emplace_back(std::minmax(pairs[k].small, pairs[k].large));
    }
  };
  forEachBatchOfPairs(world,
                      {.reach = [&](const MeshInstance& small) { return gapOf(world, small); },
                       .wants = [&](ObjectId a, ObjectId b) { return !areKin(a, b); }},
                      progress, test);
  report(progress, 1);
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace jostle
