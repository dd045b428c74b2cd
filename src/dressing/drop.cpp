// Drop: groups fall straight down in turn, lowest first, keeping their orientation.
#include <deque>
#include <set>
#include <utility>

#include "base/tolerances.h"
#include "dressing/fall.h"
#include "jostle/drag.h"
#include "scene/transaction.h"

namespace jostle {
namespace {

/// Two links of a chain would take turns to fall for ever, so the groups get this many falls each on average.
constexpr std::size_t kFallsEach = 64;

/// Returns the indices of the groups that have triangles, ordered by their lowest points.
std::deque<std::size_t> lowestFirst(const World& world, std::span<const Group> groups,
                                    const Progress& progress) {
  std::vector<std::pair<double, std::size_t>> heights;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    report(progress, 0);
    double height = kInfinity;
    for (const ObjectId id : groups[k]) {
      if (!world.hasTriangles(id)) continue;
      const MeshInstance instance = world.instance(id);
      height = std::min(height, instance.lowest(world.up(), kGapPerSize * instance.size() / 16));
    }
    if (height < kInfinity) heights.emplace_back(height, k);
  }
  std::sort(heights.begin(), heights.end());
  std::deque<std::size_t> order;
  for (const auto& [height, k] : heights) order.push_back(k);
  return order;
}

/// Drops the groups, commits, and returns the indices of those that landed.
std::vector<std::size_t> dropAndCommit(Transaction& transaction, std::span<const Group> groups,
                                       const Progress& progress) {
  const World& world = transaction.world();
  std::deque<std::size_t> queue = lowestFirst(world, groups, progress);
  const std::size_t count = queue.size();
  std::map<ObjectId, std::vector<std::size_t>> riders;  // the groups that rest on each object
  std::set<std::size_t> landed;
  for (std::size_t falls = 0; !queue.empty() && falls < kFallsEach * count; queue.pop_front(), ++falls) {
    const std::size_t k = queue.front();
    const double done = shareOf(std::min(falls, count - 1), count);
    const std::optional<Fall> fall = findFall(world, groups[k], [&] { report(progress, done); });
    if (!fall) {
      landed.erase(k);
      continue;
    }
    landed.insert(k);
    for (const ObjectId support : fall->supports) riders[support].push_back(k);
    if (fall->by == Vec3{}) continue;
    for (const ObjectId id : groups[k]) {
      transaction.place(id, shifted(world.instance(id).matrix, fall->by));
      // The lower of two groups may be hooked over the other, so whatever rested on this one falls again.
      for (const std::size_t rider : std::exchange(riders[id], {})) queue.push_back(rider);
    }
  }
  transaction.commit(progress);
  return {landed.begin(), landed.end()};
}

}  // namespace

std::vector<ObjectId> drop(Scene& scene, std::span<const ObjectId> ids, bool together,
                           const Progress& progress, double /*bed*/, Reasons<ObjectId>* /*reasons*/) {
  Transaction transaction(scene);
  const std::vector<Group> groups = together ? std::vector<Group>{checkedIds(transaction.scene(), ids, "ids")}
                                             : checkedSingles(transaction.scene(), ids);
  return idsOf(groups, dropAndCommit(transaction, groups, progress));
}

std::vector<std::size_t> dropGroups(Scene& scene, std::span<const Group> groups, const Progress& progress,
                                    double /*bed*/, Reasons<std::size_t>* /*reasons*/) {
  Transaction transaction(scene);
  return dropAndCommit(transaction, checkedGroups(transaction.scene(), groups), progress);
}

}  // namespace jostle
