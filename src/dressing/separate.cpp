// Separate: the public calls round untangle.h.
#include "dressing/untangle.h"
#include "jostle/dressing.h"

namespace jostle {

std::vector<ObjectId> separate(Scene& scene, std::span<const ObjectId> ids, const Progress& given_progress,
                               Reasons<ObjectId>* reasons) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const std::vector<Group> groups = checkedSingles(transaction.scene(), ids);
  Reasons<std::size_t> found;
  const std::vector<std::size_t> clear = untangle(transaction, groups, progress, &found);
  transaction.commit(progress);
  tellById(groups, found, reasons);
  return idsOf(groups, clear);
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
