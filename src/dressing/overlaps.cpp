// Every overlap in a scene, on all cores.
#include <unordered_map>

#include "base/thread_pool.h"
#include "dressing/edit.h"
#include "dressing/overlap.h"
#include "jostle/dressing.h"

namespace jostle {
namespace {

/// Progress is reported, and memory is bounded, by working through about this many pairs at a time.
constexpr std::size_t kBatch = 1024;

}  // namespace

std::vector<std::pair<ObjectId, ObjectId>> overlaps(const Scene& scene, std::span<const Group> groups,
                                                    const Progress& progress) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  std::unordered_map<ObjectId, std::size_t> group_of;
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
  ThreadPool pool;
  std::vector<std::pair<ObjectId, ObjectId>> found;
  for (ObjectId next = 0; next < world.idLimit();) {
    report(progress, static_cast<double>(next) / static_cast<double>(world.idLimit()));
    std::vector<std::pair<ObjectId, ObjectId>> pairs;
    for (std::size_t seen = 0; next < world.idLimit() && pairs.size() < kBatch && seen < 16 * kBatch;
         ++next, ++seen) {
      if (!world.isSolid(next)) continue;
      const Body body = world.body(next);
      // Meshes on demand are asked for here, since a host can only answer on its own thread.
      world.index().overlapping(grown(body.bounds(), gapOf(world, body)), [&](ObjectId other) {
        if (other > next && !areKin(next, other) && world.hasTriangles(next) && world.hasTriangles(other))
          pairs.emplace_back(next, other);
      });
    }
    std::vector<char> crossing(pairs.size());
    pool.forEach(pairs.size(), [&](std::size_t k) {
      crossing[k] = overlap(world, world.body(pairs[k].first), world.body(pairs[k].second)) ? 1 : 0;
    });
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      if (crossing[k] != 0) found.push_back(pairs[k]);
    }
  }
  report(progress, 1);
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace jostle
