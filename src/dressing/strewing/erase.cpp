// The dab that removes props.
#include "dressing/strewing/dab.h"

namespace jostle {

DabResult erase(Scene& scene, const Dab& dab, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  Transaction transaction(scene);
  const std::vector<Group> props = propsUnder(transaction, dab);
  DabResult result;
  for (const Group& prop : props) result.removed.insert(result.removed.end(), prop.begin(), prop.end());
  std::sort(result.removed.begin(), result.removed.end());
  std::vector<Group> load = loadOn(transaction, dab, result.removed);
  for (const ObjectId id : result.removed) transaction.remove(id);
  // The caller may group the loose props otherwise than the brush's own.
  for (Group& prop : load)
    std::erase_if(prop, [&](ObjectId id) { return !transaction.world().contains(id); });
  result.moved = settleLoad(transaction, dab, load, progress);
  transaction.commit(progress);
  return result;
}

}  // namespace jostle
