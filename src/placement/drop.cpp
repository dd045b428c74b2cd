// A drop is a drag along one line, to a point beneath the whole scene.
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "placement/gesture.h"
#include "placement/ids.h"

namespace jostle {
namespace {

/// Enough to slip past an edge that is exactly flush, and no more.
constexpr double kDropSeamGaps = 1.5;

/// The obstacles that the group lands on, or nothing if it would fall for ever.
std::optional<std::vector<ObjectId>> lower(World& world, std::span<const ObjectId> group) {
  if (std::none_of(group.begin(), group.end(), [&](ObjectId id) { return world.isSolid(id); })) return {};
  GrabOptions options;
  options.within = {world.up()};
  Gesture gesture(world, group, options, kDropSeamGaps);
  const double depth = 2 * dot(world.index().bounds().extent(), abs(world.up()));
  DragResult result;
  do {
    result = gesture.move(world.up() * -depth, false);
  } while (result.status == Status::kUnfinished);
  if (result.status == Status::kReached) return {};
  for (const ObjectId id : group) world.place(id, gesture.matrixOf(world.body(id).matrix));
  return result.touched;
}

std::set<ObjectId> lowerEach(World& world, std::span<const ObjectId> ids) {
  std::vector<std::pair<double, ObjectId>> heights;
  for (const ObjectId id : ids) {
    if (!world.isSolid(id)) continue;
    heights.emplace_back(world.body(id).lowest(world.up(), kGapPerSize * world.body(id).size() / 16), id);
  }
  std::sort(heights.begin(), heights.end());
  std::deque<ObjectId> queue;
  for (const auto& [height, id] : heights) queue.push_back(id);

  // The lower of two may still be hooked over the other, so whatever rests on a faller falls again.
  // Two links of a chain would take turns for ever, hence the limit.
  std::size_t falls_left = 64 * queue.size();
  std::map<ObjectId, std::vector<ObjectId>> riders;
  std::set<ObjectId> landed;
  for (; !queue.empty() && falls_left > 0; queue.pop_front(), --falls_left) {
    const ObjectId id = queue.front();
    const Affine before = world.body(id).matrix;
    const auto supports = lower(world, {&id, 1});
    if (!supports) {
      landed.erase(id);
      continue;
    }
    landed.insert(id);
    for (const ObjectId support : *supports) riders[support].push_back(id);
    if (world.body(id).matrix == before) continue;
    for (const ObjectId rider : std::exchange(riders[id], {})) queue.push_back(rider);
  }
  return landed;
}

}  // namespace

std::vector<ObjectId> drop(Scene& scene, std::span<const ObjectId> ids, bool together) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  checkNoDrag(state);
  std::vector<ObjectId> result = checkedIds(state, ids, "ids");
  World& world = state.world;
  world.refresh();
  if (together) return lower(world, result) ? result : std::vector<ObjectId>{};
  const std::set<ObjectId> landed = lowerEach(world, result);
  std::erase_if(result, [&](ObjectId id) { return !landed.contains(id); });
  return result;
}

}  // namespace jostle
