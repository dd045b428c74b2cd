// Drop: groups fall straight down in turn, lowest first, keeping their orientation.
#include "dressing/drop.h"

#include <deque>
#include <set>
#include <utility>

#include "base/hash_tables.h"
#include "base/long_loops.h"
#include "base/tolerances.h"
#include "dressing/bedding.h"
#include "dressing/fall.h"
#include "jostle/drag.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// Two links of a chain would take turns to fall for ever, so in one round the groups get this many falls
/// each on average. After each round, those that only hold each other up fall as one.
constexpr std::size_t kFallsEach = 64;
constexpr int kMostDropRounds = 16;

/// Returns the indices of the groups that have triangles, ordered by their lowest points.
std::deque<std::size_t> lowestFirst(const World& world, std::span<const Group> groups) {
  std::vector<std::pair<double, std::size_t>> heights;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    safepoint();
    double height = kInfinity;
    for (const ObjectId id : groups[k]) {
      if (!world.hasTriangles(id)) continue;
      const MeshInstance instance = world.instance(id);
      height = std::min(height, instance.lowest(world.up(), kGapPerSize * instance.size() / 16));
    }
    if (height < kInfinity) heights.emplace_back(height, k);
  }
  longSort(heights);
  std::deque<std::size_t> order;
  for (const auto& [height, k] : heights) order.push_back(k);
  return order;
}

class Dropper {
 public:
  Dropper(Transaction& transaction, std::span<const Group> groups, const Progress& progress)
      : transaction_(transaction),
        world_(transaction.world()),
        groups_(groups),
        progress_(progress),
        queue_(lowestFirst(world_, groups)),
        count_(queue_.size()),
        supports_(groups.size()) {
    for (std::size_t k = 0; k < groups.size(); ++k) {
      safepoint();
      reasons_[k] = Reason::kNoTriangles;
      for (const ObjectId id : groups[k]) group_of_[id] = k;
    }
    for (const std::size_t k : queue_) reasons_.erase(k);
  }

  Reasons<std::size_t> run() {
    for (int round = 0;; ++round) {
      dropInTurn();
      const std::vector<std::vector<std::size_t>> clusters = findHanging();
      queue_.clear();
      if (clusters.empty()) break;
      if (round == kMostDropRounds) {
        for (const std::vector<std::size_t>& cluster : clusters) {
          for (const std::size_t k : cluster) reasons_[k] = Reason::kOutOfSteps;
        }
        break;
      }
      for (const std::vector<std::size_t>& cluster : clusters) {
        if (lower(cluster)) queue_.insert(queue_.end(), cluster.begin(), cluster.end());
      }
    }
    return std::move(reasons_);
  }

 private:
  void dropInTurn() {
    for (std::size_t falls = 0; !queue_.empty() && falls < kFallsEach * count_; queue_.pop_front(), ++falls) {
      const std::size_t k = queue_.front();
      done_ = std::max(done_, shareOf(std::min(falls, count_ - 1), count_));
      report(progress_, done_);
      if (!reasons_.contains(k)) lower({&k, 1});
    }
  }

  /// Lowers groups as one, and returns true if they moved.
  bool lower(std::span<const std::size_t> some) {
    const Group ids = idsOf(groups_, some);
    const std::optional<Fall> fall = findFall(world_, ids);
    if (!fall) {
      for (const std::size_t k : some) reasons_[k] = Reason::kNothingBeneath;
      return false;
    }
    // The groups of a cluster still rest on each other too.
    if (some.size() == 1) supports_[some[0]].clear();
    for (const std::size_t k : some) {
      appendNew(supports_[k], fall->supports);
      for (const ObjectId support : fall->supports) riders_[support].push_back(k);
    }
    if (fall->by == Vec3{}) return false;
    for (const ObjectId id : ids) {
      transaction_.place(id, shifted(world_.instance(id).matrix, fall->by));
      // The lower of two groups may be hooked over the other, so whatever rested on this one falls again.
      for (const std::size_t rider : std::exchange(riders_[id], {})) queue_.push_back(rider);
    }
    return true;
  }

  /// Returns the groups that no chain of supports joins to anything fixed, in clusters that rest on each
  /// other.
  [[nodiscard]] std::vector<std::vector<std::size_t>> findHanging() const {
    std::vector<std::vector<std::size_t>> above(groups_.size());
    std::vector<std::vector<std::size_t>> joined(groups_.size());
    std::vector<std::size_t> held;
    const std::set<std::size_t> waiting(queue_.begin(), queue_.end());
    for (std::size_t k = 0; k < groups_.size(); ++k) {
      safepoint();
      const bool stands = !waiting.contains(k);
      if (reasons_.contains(k) || (stands && supports_[k].empty())) held.push_back(k);
      for (const ObjectId id : supports_[k]) {
        const auto found = group_of_.find(id);
        if (found == group_of_.end()) {
          if (stands) held.push_back(k);
          continue;
        }
        if (stands) above[found->second].push_back(k);
        joined[found->second].push_back(k);
        joined[k].push_back(found->second);
      }
    }
    std::vector<bool> seen(groups_.size());
    const auto spread = [&](std::vector<std::size_t> next, const auto& links) {
      std::vector<std::size_t> reached;
      for (std::size_t n = 0; n < next.size(); ++n) {
        const std::size_t k = next[n];
        if (seen[k]) continue;
        seen[k] = true;
        reached.push_back(k);
        next.insert(next.end(), links[k].begin(), links[k].end());
      }
      return reached;
    };
    spread(held, above);
    std::vector<std::vector<std::size_t>> clusters;
    for (std::size_t k = 0; k < groups_.size(); ++k) {
      if (!seen[k]) clusters.push_back(spread({k}, joined));
    }
    return clusters;
  }

  Transaction& transaction_;
  const World& world_;
  std::span<const Group> groups_;
  const Progress& progress_;
  std::deque<std::size_t> queue_;
  std::size_t count_;                                    // of the groups that have triangles
  std::vector<std::vector<ObjectId>> supports_;          // what each group last landed on
  std::map<ObjectId, std::vector<std::size_t>> riders_;  // the groups that rest on each object
  HashMap<ObjectId, std::size_t> group_of_;
  Reasons<std::size_t> reasons_;
  double done_ = 0;
};

/// Drops the groups, and returns the indices of those that landed.
std::vector<std::size_t> dropWithin(Transaction& transaction, std::span<const Group> groups, double bed,
                                    const Progress& progress, Reasons<std::size_t>* reasons) {
  checkBed(bed);
  return landAndBed(transaction, groups, std::bind_front(dropEach, std::ref(transaction)), {bed}, progress,
                    reasons);
}

}  // namespace

void checkBed(double bed) { checkControl(settleControls().spec("bed"), bed); }

Reasons<std::size_t> dropEach(Transaction& transaction, std::span<const Group> groups,
                              const Progress& progress) {
  return Dropper(transaction, groups, progress).run();
}

std::vector<ObjectId> drop(Scene& scene, std::span<const ObjectId> ids, bool together,
                           const Progress& given_progress, double bed, Reasons<ObjectId>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const GroupsCall call = [&](std::span<const Group> groups, Reasons<std::size_t>* found) {
    return dropWithin(transaction, groups, bed, progress, found);
  };
  return commitById(transaction,
                    together ? std::vector<Group>{checkedIds(transaction.scene(), ids, "ids")}
                             : checkedSingles(transaction.scene(), ids),
                    call, progress, reasons);
}

std::vector<std::size_t> dropGroups(Scene& scene, std::span<const Group> groups,
                                    const Progress& given_progress, double bed,
                                    Reasons<std::size_t>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  std::vector<std::size_t> landed =
      dropWithin(transaction, checkedGroups(transaction.scene(), groups), bed, progress, reasons);
  transaction.commit(progress);
  return landed;
}

}  // namespace jostle
