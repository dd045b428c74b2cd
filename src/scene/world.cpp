#include "scene/world.h"

#include <utility>

namespace jostle {

void World::reserve(std::size_t more) {
  const std::size_t needed = objects_.size() + more;
  if (needed > objects_.capacity()) objects_.reserve(needed + needed / 4);
}

ObjectId World::add(const Mesh& mesh, const Affine& matrix) {
  objects_.push_back({mesh, matrix, ++revision_});
  return idLimit() - 1;
}

void World::remove(ObjectId id) {
  JOSTLE_ASSERT(contains(id));
  broad_phase_.erase(id);
  objects_[id].mesh.reset();
}

void World::restore(ObjectId id, const Mesh& mesh) {
  JOSTLE_ASSERT(id < indexed_ && !contains(id));
  objects_[id].mesh = mesh;
  if (hasBounds(id)) broad_phase_.insert({id, instance(id).bounds()});
}

void World::place(ObjectId id, const Affine& matrix) {
  JOSTLE_ASSERT(contains(id));
  if (objects_[id].matrix == matrix) return;
  if (before_draft_) before_draft_->try_emplace(before_draft_->end(), id, objects_[id].matrix);
  objects_[id].matrix = matrix;
  if (id >= indexed_ || !hasBounds(id)) return;
  broad_phase_.erase(id);
  broad_phase_.insert({id, instance(id).bounds()});
}

void World::dropDraft() {
  if (const auto before = std::exchange(before_draft_, {})) {
    for (const auto& [id, matrix] : *before) place(id, matrix);
  }
}

Affine World::matrixBeforeDraft(ObjectId id) const {
  return before_draft_ && before_draft_->contains(id) ? before_draft_->at(id) : instance(id).matrix;
}

void World::edit(ObjectId id, const Affine& matrix) {
  place(id, matrix);
  objects_[id].revision = ++revision_;
}

void World::refresh() {
  if (indexed_ == idLimit()) return;
  if (idLimit() > 2 * rebuilt_) return reindex();
  for (; indexed_ < idLimit(); ++indexed_) {
    if (hasBounds(indexed_)) broad_phase_.insert({indexed_, instance(indexed_).bounds()});
  }
}

void World::reindex() {
  std::vector<BroadPhase::Entry> entries;
  entries.reserve(idLimit());
  for (ObjectId id = 0; id < idLimit(); ++id) {
    if (hasBounds(id)) entries.push_back({id, instance(id).bounds()});
  }
  broad_phase_.assign(entries);
  indexed_ = rebuilt_ = idLimit();
}

std::vector<ObjectId> World::objectsIn(const Aabb& box) const {
  std::vector<ObjectId> ids;
  broadPhase().overlapping(box, [&](ObjectId id) {
    if (hasTriangles(id)) ids.push_back(id);
  });
  std::sort(ids.begin(), ids.end());
  return ids;
}

}  // namespace jostle
