// Drop: groups fall straight down in turn, lowest first, keeping their orientation.
#include "dressing/drop.h"

#include <deque>
#include <set>
#include <utility>

#include "base/tolerances.h"
#include "dressing/bedding.h"
#include "dressing/fall.h"
#include "jostle/drag.h"
#include "jostle/placing_controls.h"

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
std::vector<std::size_t> dropAndCommit(Transaction& transaction, std::span<const Group> groups, double bed,
                                       const Progress& progress, Reasons<std::size_t>* reasons) {
  checkBed(bed);
  std::vector<std::size_t> landed = landAndBed(
      transaction, groups, std::bind_front(dropEach, std::ref(transaction)), {bed}, progress, reasons);
  transaction.commit(progress);
  return landed;
}

}  // namespace

void checkBed(double bed) { checkControl(settleControls().spec("bed"), bed); }

Reasons<std::size_t> dropEach(Transaction& transaction, std::span<const Group> groups,
                              const Progress& progress) {
  const World& world = transaction.world();
  std::deque<std::size_t> queue = lowestFirst(world, groups, progress);
  const std::size_t count = queue.size();
  Reasons<std::size_t> reasons;
  for (std::size_t k = 0; k < groups.size(); ++k) reasons[k] = Reason::kNoTriangles;
  std::map<ObjectId, std::vector<std::size_t>> riders;  // the groups that rest on each object
  for (std::size_t falls = 0; !queue.empty() && falls < kFallsEach * count; queue.pop_front(), ++falls) {
    const std::size_t k = queue.front();
    const double done = shareOf(std::min(falls, count - 1), count);
    const std::optional<Fall> fall = findFall(world, groups[k], [&] { report(progress, done); });
    if (!fall) {
      reasons[k] = Reason::kNothingBeneath;
      continue;
    }
    reasons.erase(k);
    for (const ObjectId support : fall->supports) riders[support].push_back(k);
    if (fall->by == Vec3{}) continue;
    for (const ObjectId id : groups[k]) {
      transaction.place(id, shifted(world.instance(id).matrix, fall->by));
      // The lower of two groups may be hooked over the other, so whatever rested on this one falls again.
      for (const std::size_t rider : std::exchange(riders[id], {})) queue.push_back(rider);
    }
  }

  // Those that still wait for a fall, and whatever rests on them, may be on their way to nothing.
  std::set<std::size_t> falling;
  Group ids;
  for (; !queue.empty(); queue.pop_front()) {
    if (!falling.insert(queue.front()).second) continue;
    for (const ObjectId id : groups[queue.front()]) {
      ids.push_back(id);
      queue.insert(queue.end(), riders[id].begin(), riders[id].end());
    }
  }
  for (const std::size_t k : falling)
    reasons[k] = findFall(world, groups[k], {}, ids) ? Reason::kOutOfSteps : Reason::kNothingBeneath;
  return reasons;
}

std::vector<ObjectId> drop(Scene& scene, std::span<const ObjectId> ids, bool together,
                           const Progress& progress, double bed, Reasons<ObjectId>* reasons) {
  Transaction transaction(scene);
  const std::vector<Group> groups = together ? std::vector<Group>{checkedIds(transaction.scene(), ids, "ids")}
                                             : checkedSingles(transaction.scene(), ids);
  Reasons<std::size_t> found;
  const std::vector<std::size_t> landed = dropAndCommit(transaction, groups, bed, progress, &found);
  tellById(groups, found, reasons);
  return idsOf(groups, landed);
}

std::vector<std::size_t> dropGroups(Scene& scene, std::span<const Group> groups, const Progress& progress,
                                    double bed, Reasons<std::size_t>* reasons) {
  Transaction transaction(scene);
  return dropAndCommit(transaction, checkedGroups(transaction.scene(), groups), bed, progress, reasons);
}

}  // namespace jostle
