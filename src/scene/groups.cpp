#include "scene/groups.h"

#include <set>

#include "base/check.h"
#include "base/hash_tables.h"
#include "base/long_loops.h"

namespace jostle {

void checkIds(const SceneState& scene, std::span<const ObjectId> ids, std::string_view name) {
  Pacer pace;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    pace();
    if (!scene.world.contains(ids[k])) scene.checkId(ids[k], element(name, k));
  }
}

std::vector<ObjectId> checkedIds(const SceneState& scene, std::span<const ObjectId> ids,
                                 std::string_view name) {
  checkIds(scene, ids, name);
  std::vector<ObjectId> distinct;
  HashSet<ObjectId> seen;
  seen.reserve(ids.size());
  Pacer pace;
  for (const ObjectId id : ids) {
    pace();
    if (seen.insert(id).second) distinct.push_back(id);
  }
  return distinct;
}

std::vector<Group> checkedSingles(const SceneState& scene, std::span<const ObjectId> ids) {
  const std::vector<ObjectId> distinct = checkedIds(scene, ids, "ids");
  return longTable(distinct.size(), [&](std::size_t k) { return Group{distinct[k]}; });
}

std::vector<Group> checkedGroups(const SceneState& scene, std::span<const Group> groups) {
  std::vector<Group> checked;
  HashMap<ObjectId, std::size_t> owners;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    safepoint();
    checked.push_back(checkedIds(scene, groups[k], element("groups", k)));
    for (const ObjectId id : checked.back()) {
      const auto [owner, is_new] = owners.emplace(id, k);
      if (!is_new)
        refuse("groups[", k, "] holds object ", id, ", which is also in groups[", owner->second, "]");
    }
  }
  return checked;
}

void appendNew(Group& group, std::span<const ObjectId> more) {
  if (more.empty()) return;
  std::set<ObjectId> seen(group.begin(), group.end());
  std::copy_if(more.begin(), more.end(), std::back_inserter(group),
               [&](ObjectId id) { return seen.insert(id).second; });
}

std::vector<ObjectId> idsOf(std::span<const Group> groups, std::span<const std::size_t> chosen) {
  std::vector<ObjectId> ids;
  for (const std::size_t k : chosen) ids.insert(ids.end(), groups[k].begin(), groups[k].end());
  return ids;
}

}  // namespace jostle
