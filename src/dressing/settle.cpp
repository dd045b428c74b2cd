// Settle: whatever overlaps is separated first, and then the scheduler brings everything to rest.
#include "dressing/settle.h"

#include "dressing/bedding.h"
#include "dressing/settle_scheduler.h"
#include "dressing/untangle.h"
#include "jostle/placing_controls.h"

namespace jostle {

std::vector<std::size_t> settleWithin(Transaction& transaction, std::span<const Group> groups,
                                      const SettleOptions& options, const Progress& progress,
                                      Reasons<std::size_t>* reasons, std::span<const ObjectId> other_props) {
  settleControls().check(options);
  ShapeCache shapes;
  const Attempt bring_to_rest = [&](std::span<const Group> clear, const Progress& heard) {
    SettleScheduler scheduler(transaction, shapes, {options.friction, options.upright}, clear,
                              [&](std::size_t seen) { report(heard, shareOf(seen, clear.size())); });
    scheduler.settle();
    return scheduler.reasons();
  };
  const Attempt land = [&](std::span<const Group> loose, const Progress& heard) {
    Reasons<std::size_t> found;
    const std::vector<std::size_t> clear = untangle(transaction, loose, partOf(heard, 0, 0.1), &found);
    Reasons<std::size_t> all = attemptOn(loose, clear, bring_to_rest, partOf(heard, 0.1, 1));
    all.merge(found);
    return all;
  };
  return landAndBed(transaction, groups, land, {options.bed, other_props}, progress, reasons);
}

std::vector<ObjectId> settle(Scene& scene, std::span<const ObjectId> ids, const SettleOptions& options,
                             const Progress& given_progress, Reasons<ObjectId>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const GroupsCall call = [&](std::span<const Group> groups, Reasons<std::size_t>* found) {
    return settleWithin(transaction, groups, options, progress, found);
  };
  return commitById(transaction, checkedSingles(transaction.scene(), ids), call, progress, reasons);
}

std::vector<std::size_t> settleGroups(Scene& scene, std::span<const Group> groups,
                                      const SettleOptions& options, const Progress& given_progress,
                                      Reasons<std::size_t>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  std::vector<std::size_t> landed =
      settleWithin(transaction, checkedGroups(transaction.scene(), groups), options, progress, reasons);
  transaction.commit(progress);
  return landed;
}

}  // namespace jostle
