// Settle: whatever overlaps is separated first, and then the scheduler brings everything to rest.
#include "dressing/settle_scheduler.h"
#include "dressing/untangle.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// Settles the groups, commits, and returns the indices of those that landed.
std::vector<std::size_t> settleAndCommit(Transaction& transaction, std::span<const Group> groups,
                                         const SettleOptions& options, const Progress& progress) {
  settleControls().check(options);
  untangle(transaction, groups, [&](double share) { return !progress || progress(0.1 * share); });
  MassCache masses;
  SettleScheduler scheduler(
      transaction, masses, {options.friction, options.upright}, groups,
      [&](std::size_t seen) { report(progress, 0.1 + 0.8 * shareOf(seen, groups.size())); });
  std::vector<std::size_t> landed = scheduler.settle();
  transaction.commit(progress);
  return landed;
}

}  // namespace

std::vector<ObjectId> settle(Scene& scene, std::span<const ObjectId> ids, const SettleOptions& options,
                             const Progress& progress, Reasons<ObjectId>* /*reasons*/) {
  Transaction transaction(scene);
  const std::vector<Group> groups = checkedSingles(transaction.scene(), ids);
  return idsOf(groups, settleAndCommit(transaction, groups, options, progress));
}

std::vector<std::size_t> settleGroups(Scene& scene, std::span<const Group> groups,
                                      const SettleOptions& options, const Progress& progress,
                                      Reasons<std::size_t>* /*reasons*/) {
  Transaction transaction(scene);
  return settleAndCommit(transaction, checkedGroups(transaction.scene(), groups), options, progress);
}

}  // namespace jostle
