// Groups fall in turn, lowest first.
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "base/tolerances.h"
#include "placement/fall.h"
#include "placement/ids.h"

namespace jostle {
namespace {

using Groups = std::span<const std::vector<ObjectId>>;

std::vector<std::size_t> lowerEach(World& world, Groups groups) {
  world.refresh();
  std::vector<std::pair<double, std::size_t>> heights;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    double height = kInfinity;
    for (const ObjectId id : groups[k]) {
      if (!world.hasTriangles(id)) continue;
      height = std::min(height, world.body(id).lowest(world.up(), kGapPerSize * world.body(id).size() / 16));
    }
    if (height < kInfinity) heights.emplace_back(height, k);
  }
  std::sort(heights.begin(), heights.end());
  std::deque<std::size_t> queue;
  for (const auto& [height, k] : heights) queue.push_back(k);

  // The lower of two may still be hooked over the other, so whatever rests on a faller falls again.
  // Two links of a chain would take turns for ever, hence the limit.
  std::size_t falls_left = 64 * queue.size();
  std::map<ObjectId, std::vector<std::size_t>> riders;
  std::set<std::size_t> landed;
  for (; !queue.empty() && falls_left > 0; queue.pop_front(), --falls_left) {
    const std::size_t k = queue.front();
    const std::optional<Fall> fall = findFall(world, groups[k]);
    if (!fall) {
      landed.erase(k);
      continue;
    }
    landed.insert(k);
    for (const ObjectId support : fall->supports) riders[support].push_back(k);
    if (fall->by == Vec3{}) continue;
    for (const ObjectId id : groups[k]) {
      world.place(id, shifted(world.body(id).matrix, fall->by));
      for (const std::size_t rider : std::exchange(riders[id], {})) queue.push_back(rider);
    }
  }
  return {landed.begin(), landed.end()};
}

}  // namespace

std::vector<ObjectId> drop(Scene& scene, std::span<const ObjectId> ids, bool together) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  checkNoDrag(state);
  std::vector<std::vector<ObjectId>> groups;
  for (const ObjectId id : checkedIds(state, ids, "ids")) {
    if (groups.empty() || !together) groups.emplace_back();
    groups.back().push_back(id);
  }
  std::vector<ObjectId> landed;
  for (const std::size_t k : lowerEach(state.world, groups))
    landed.insert(landed.end(), groups[k].begin(), groups[k].end());
  return landed;
}

std::vector<std::size_t> dropGroups(Scene& scene, Groups groups) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  checkNoDrag(state);
  std::vector<std::vector<ObjectId>> checked;
  for (std::size_t k = 0; k < groups.size(); ++k)
    checked.push_back(checkedIds(state, groups[k], element("groups", k)));
  return lowerEach(state.world, checked);
}

}  // namespace jostle
