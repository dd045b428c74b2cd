#include "dressing/edit.h"

namespace jostle {

std::vector<Group> checkedGroups(const SceneState& scene, std::span<const Group> groups) {
  std::vector<Group> checked;
  std::map<ObjectId, std::size_t> owners;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    checked.push_back(checkedIds(scene, groups[k], element("groups", k)));
    for (const ObjectId id : checked.back()) {
      const auto [owner, is_new] = owners.emplace(id, k);
      if (!is_new)
        refuse("groups[", k, "] holds object ", id, ", which is also in groups[", owner->second, "]");
    }
  }
  return checked;
}

std::vector<Group> checkedSingles(const SceneState& scene, std::span<const ObjectId> ids) {
  std::vector<Group> groups;
  for (const ObjectId id : checkedIds(scene, ids, "ids")) groups.push_back({id});
  return groups;
}

std::vector<ObjectId> idsOf(std::span<const Group> groups, std::span<const std::size_t> chosen) {
  std::vector<ObjectId> ids;
  for (const std::size_t k : chosen) ids.insert(ids.end(), groups[k].begin(), groups[k].end());
  return ids;
}

std::vector<ObjectId> objectsIn(const World& world, const Aabb& box) {
  std::vector<ObjectId> ids;
  world.index().overlapping(box, [&](ObjectId id) {
    if (world.hasTriangles(id)) ids.push_back(id);
  });
  std::sort(ids.begin(), ids.end());
  return ids;
}

Edit::~Edit() {
  if (kept_) return;
  for (const auto& [id, matrix] : originals_) world_.place(id, matrix);
  for (ObjectId id = first_added_; id < world_.idLimit(); ++id) {
    if (world_.contains(id)) world_.remove(id);
  }
}

ObjectId Edit::add(const Mesh& mesh, const Affine& matrix) {
  const ObjectId id = world_.add(mesh, matrix);
  world_.refresh();
  return id;
}

void Edit::place(ObjectId id, const Affine& matrix) {
  originals_.try_emplace(id, world_.body(id).matrix);
  world_.place(id, matrix);
}

Affine Edit::original(ObjectId id) const {
  const auto found = originals_.find(id);
  return found != originals_.end() ? found->second : world_.body(id).matrix;
}

}  // namespace jostle
