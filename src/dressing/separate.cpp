// Separate: the public calls round untangle.h.
#include "dressing/untangle.h"
#include "jostle/dressing.h"

namespace jostle {

std::vector<ObjectId> separate(Scene& scene, std::span<const ObjectId> ids, const Progress& given_progress,
                               Reasons<ObjectId>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const GroupsCall call = [&](std::span<const Group> groups, Reasons<std::size_t>* found) {
    return untangle(transaction, groups, progress, found);
  };
  return commitById(transaction, checkedSingles(transaction.scene(), ids), call, progress, reasons);
}

std::vector<std::size_t> separateGroups(Scene& scene, std::span<const Group> groups,
                                        const Progress& given_progress, Reasons<std::size_t>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  std::vector<std::size_t> clear =
      untangle(transaction, checkedGroups(transaction.scene(), groups), progress, reasons);
  transaction.commit(progress);
  return clear;
}

}  // namespace jostle
