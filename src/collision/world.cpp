#include "collision/world.h"

namespace jostle {

void World::reserve(std::size_t more) {
  const std::size_t needed = objects_.size() + more;
  if (needed > objects_.capacity()) objects_.reserve(needed + needed / 4);
}

ObjectId World::add(const Mesh& mesh, const Affine& matrix) {
  objects_.push_back({mesh, matrix});
  return idLimit() - 1;
}

void World::remove(ObjectId id) {
  index_.erase(id);
  objects_[id].mesh.reset();
}

void World::place(ObjectId id, const Affine& matrix) {
  if (objects_[id].matrix == matrix) return;
  objects_[id].matrix = matrix;
  if (id >= indexed_ || !isSolid(id)) return;
  index_.erase(id);
  index_.insert({id, body(id).bounds()});
}

void World::refresh() {
  if (indexed_ == idLimit()) return;
  const bool in_bulk = idLimit() > 2 * indexed_;
  std::vector<ObjectIndex::Entry> entries;
  entries.reserve(idLimit() - (in_bulk ? 0 : indexed_));
  for (ObjectId id = in_bulk ? 0 : indexed_; id < idLimit(); ++id) {
    if (isSolid(id)) entries.push_back({id, body(id).bounds()});
  }
  if (in_bulk) {
    index_.assign(entries);
  } else {
    for (const ObjectIndex::Entry& entry : entries) index_.insert(entry);
  }
  indexed_ = idLimit();
}

}  // namespace jostle
