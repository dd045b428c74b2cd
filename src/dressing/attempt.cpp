#include "dressing/attempt.h"

#include <numeric>
#include <utility>

#include "base/hash_tables.h"
#include "base/long_loops.h"
#include "contact/enclosure.h"
#include "contact/overlap.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// Where some groups were before an attempt. No crossing among these poses is new.
class StartPoses {
 public:
  StartPoses(Transaction& transaction, std::span<const Group> groups)
      : transaction_(transaction), groups_(groups) {
    for (std::size_t k = 0; k < groups.size(); ++k) {
      safepoint();
      for (const ObjectId id : groups[k]) starts_[id] = {k, transaction.world().instance(id).matrix};
    }
  }

  [[nodiscard]] bool hasMoved(std::size_t group) const {
    return std::any_of(groups_[group].begin(), groups_[group].end(), [&](ObjectId id) {
      return transaction_.world().instance(id).matrix != starts_.at(id).matrix;
    });
  }

  void putBack(std::size_t group) {
    safepoint();
    for (const ObjectId id : groups_[group]) transaction_.place(id, starts_.at(id).matrix);
  }

  /// Puts the groups back, and so too whatever has taken the place of one that is put back.
  void putBackAndMakeRoom(std::vector<std::size_t> groups) {
    for (const std::size_t group : groups) putBack(group);
    for (std::size_t k = 0; k < groups.size(); ++k) {
      for (const ObjectId id : findClashes(transaction_.world(), groups_[groups[k]])) {
        const auto found = starts_.find(id);
        if (found == starts_.end() || !hasMoved(found->second.group)) continue;
        putBack(found->second.group);
        groups.push_back(found->second.group);
      }
    }
  }

 private:
  struct Start {
    std::size_t group = 0;
    Affine matrix;
  };

  Transaction& transaction_;
  std::span<const Group> groups_;
  HashMap<ObjectId, Start> starts_;
};

}  // namespace

std::vector<std::size_t> moveOrLeave(Transaction& transaction, std::span<const Group> groups,
                                     const Attempt& attempt, const Progress& progress,
                                     Reasons<std::size_t>* reasons) {
  StartPoses starts(transaction, groups);
  std::vector<std::size_t> moving(groups.size());
  std::iota(moving.begin(), moving.end(), 0);
  Reasons<std::size_t> all;
  Pacer pace;
  // Each round but the last leaves at least one more group, so the rounds do end.
  for (int round = 0;; ++round) {
    std::erase_if(all, [](const auto& entry) { return entry.second == Reason::kOutOfSteps; });
    std::vector<std::size_t> astray;
    bool starts_afresh = false;
    for (const auto& [group, reason] : attemptOn(groups, moving, attempt, roundOf(progress, round))) {
      pace();
      all[group] = reason;
      if (!isLeft(all, group) || !starts.hasMoved(group)) continue;
      astray.push_back(group);
      // What has nothing beneath it is most likely a floor, and may have taken everything else with it.
      starts_afresh = starts_afresh || reason == Reason::kNothingBeneath;
    }
    std::erase_if(moving, [&](std::size_t group) {
      pace();
      return isLeft(all, group);
    });
    if (astray.empty()) break;
    if (starts_afresh) {
      for (const std::size_t group : moving) starts.putBack(group);
    }
    starts.putBackAndMakeRoom(std::move(astray));
  }
  if (reasons != nullptr) *reasons = std::move(all);
  return moving;
}

Reasons<std::size_t> attemptOn(std::span<const Group> groups, std::span<const std::size_t> chosen,
                               const Attempt& attempt, const Progress& progress) {
  std::vector<Group> some = longTable(chosen.size(), [&](std::size_t k) { return groups[chosen[k]]; });
  Reasons<std::size_t> reasons;
  Pacer pace;
  for (const auto& [k, reason] : attempt(some, progress)) {
    pace();
    reasons.insert_or_assign(reasons.end(), chosen[k], reason);
  }
  longClear(some);
  return reasons;
}

bool isLeft(const Reasons<std::size_t>& reasons, std::size_t group) {
  const auto found = reasons.find(group);
  return found != reasons.end() && found->second != Reason::kOutOfSteps;
}

void tellById(std::span<const Group> groups, const Reasons<std::size_t>& reasons, Reasons<ObjectId>* by_id) {
  if (by_id == nullptr) return;
  by_id->clear();
  Pacer pace;
  for (const auto& [group, reason] : reasons) {
    pace();
    for (const ObjectId id : groups[group]) by_id->insert_or_assign(by_id->end(), id, reason);
  }
}

std::vector<ObjectId> commitById(Transaction& transaction, std::vector<Group> groups, const GroupsCall& call,
                                 const Progress& progress, Reasons<ObjectId>* reasons) {
  Reasons<std::size_t> found;
  std::vector<ObjectId> done = idsOf(groups, call(groups, &found));
  // Nothing after the commit may be cancelled, so all that takes long comes before it.
  Reasons<ObjectId> by_id;
  tellById(groups, std::exchange(found, {}), reasons != nullptr ? &by_id : nullptr);
  longClear(groups);
  transaction.commit(progress);
  if (reasons != nullptr) *reasons = std::move(by_id);
  return done;
}

std::vector<ObjectId> findClashes(const World& world, const Group& group) {
  std::vector<ObjectId> found = overlappedBy(world, group);
  for (const MeshInstance& part : instancesOf(world, group)) {
    for (const ObjectId id : world.objectsIn(part.bounds())) {
      if (std::find(group.begin(), group.end(), id) != group.end()) continue;
      if (isInside(part, world.instance(id)) || isInside(world.instance(id), part)) found.push_back(id);
    }
  }
  return found;
}

Progress roundOf(const Progress& progress, int round) {
  const auto start = [](int number) { return 1 - 1 / (1 + 9.0 * number); };
  return partOf(progress, start(round), start(round + 1));
}

}  // namespace jostle
