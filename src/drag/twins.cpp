// Twins: a duplicate made in place passes through its original until the two have parted.
#include <numeric>
#include <set>

#include "base/safepoint.h"
#include "drag/selection.h"

namespace jostle {

/// A duplicated stack would be caught in the original if each plate passed through only its own twin. So
/// duplicated parts that lie on or in each other form a cluster, by union-find, and share their twins.
void Selection::shareTwins(const Pose& pose) {
  std::vector<std::size_t> leader(parts_.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto clusterOf = [&](std::size_t k) {
    while (leader[k] != k) k = leader[k] = leader[leader[k]];
    return k;
  };
  std::map<ObjectId, std::size_t> copy_of;
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    safepoint();
    for (const ObjectId twin : parts_[k].twins)
      leader[clusterOf(k)] = clusterOf(copy_of.emplace(twin, k).first->second);
  }
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    if (parts_[k].twins.empty()) continue;
    safepoint();
    for (const ObjectId id : neighbours(parts_[k], pose)) {
      if (const auto copy = copy_of.find(id); copy != copy_of.end())
        leader[clusterOf(k)] = clusterOf(copy->second);
    }
  }
  std::vector<std::vector<ObjectId>> shared(parts_.size());
  for (const auto& [twin, k] : copy_of) shared[clusterOf(k)].push_back(twin);
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    safepoint();
    parts_[k].cluster = clusterOf(k);
    parts_[k].twins = shared[parts_[k].cluster];
  }
}

void Selection::releaseTwins(const Pose& pose) {
  if (!has_twins_) return;
  std::set<std::size_t> caught;  // the clusters of which some part is still in a twin
  for (const Part& part : parts_) {
    if (part.twins.empty() || caught.contains(part.cluster)) continue;
    safepoint();
    const std::vector<ObjectId> ids = neighbours(part, pose);
    const auto holds = [&](ObjectId id) {
      return part.hasTwin(id) && isNear(instanceOf(part.shape, pose), world_.instance(id), part.gap);
    };
    if (std::any_of(ids.begin(), ids.end(), holds)) caught.insert(part.cluster);
  }
  for (Part& part : parts_) {
    if (!caught.contains(part.cluster)) part.twins.clear();
  }
  has_twins_ = !caught.empty();
}

}  // namespace jostle
