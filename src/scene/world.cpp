#include "scene/world.h"

#include <utility>

#include "base/long_loops.h"

namespace jostle {
namespace {

/// Indexing an object takes up to a few microseconds.
constexpr std::size_t kObjectsPerSafepoint = 256;

/// So few removed objects are not worth building the broad phase again for.
constexpr std::size_t kFewRemoved = 256;

/// Returns how many slots a broad phase that was built in bulk may grow to. Beyond that it is built afresh,
/// since insertions leave it less tight.
std::size_t roomAfterBuilding(std::size_t count) { return count + count / 2; }

}  // namespace

void World::reserve(std::size_t more) {
  const std::size_t needed = objects_.size() + more;
  if (needed <= objects_.capacity()) return;
  std::vector<Object> roomier;
  roomier.reserve(needed + needed / 4);
  longLoop(objects_.size(), [&](std::size_t slot) { roomier.push_back(objects_[slot]); });
  objects_ = std::move(roomier);
}

ObjectId World::add(const Mesh& mesh, const Affine& matrix) {
  objects_.push_back({mesh, matrix, ++revision_});
  // Freeing a large tree cannot be paused, so it is not left to a refresh.
  if (built_ > 0 && objects_.size() > roomAfterBuilding(built_)) dropBroadPhase();
  return slots_.add();
}

void World::remove(ObjectId id) {
  JOSTLE_ASSERT(contains(id));
  if (changed_) changed_->insert(id);
  objects_[slotOf(id)].mesh.reset();
  ++removed_;
  indexNow(slotOf(id));
}

void World::restore(ObjectId id, const Mesh& mesh) {
  JOSTLE_ASSERT(!contains(id));
  objects_[slotOf(id)].mesh = mesh;
  --removed_;
  indexNow(slotOf(id));
}

void World::truncate(ObjectId id_limit) {
  if (idLimit() == id_limit) return;
  if (builder_) dropBroadPhase();
  std::erase_if(stale_, [&](std::size_t slot) { return idAt(slot) >= id_limit; });
  for (; idLimit() > id_limit; slots_.takeBack()) {
    if (changed_) changed_->erase(idLimit() - 1);
    if (!objects_.back().mesh) --removed_;
    objects_.pop_back();
    broad_phase_.erase(objects_.size());
  }
  built_ = std::min(built_, objects_.size());
  indexed_ = std::min(indexed_, objects_.size());
}

void World::compact() {
  // An array that has only grown is at least half full.
  const std::size_t alive = objects_.size() - removed_;
  if (removed_ <= std::max(alive, kFewRemoved) && objects_.capacity() <= 4 * std::max(alive, kFewRemoved))
    return;
  IdSlots slots(ids(), idLimit());
  std::vector<Object> kept;
  kept.reserve(alive);
  dropBroadPhase();
  for (Object& object : objects_) {
    if (object.mesh) kept.push_back(std::move(object));
  }
  objects_ = std::move(kept);
  slots_ = std::move(slots);
  removed_ = 0;
}

void World::store(ObjectId id, const Affine& matrix) {
  JOSTLE_ASSERT(contains(id));
  Object& object = objects_[slotOf(id)];
  if (changed_) changed_->insert(id);
  if (is_drafting_ && !isDrafted(id)) {
    object.drafted = static_cast<std::uint32_t>(draft_.size());
    draft_.emplace_back(id, object.matrix);
  }
  object.matrix = matrix;
}

void World::place(ObjectId id, const Affine& matrix) {
  const std::size_t slot = slotOf(id);
  if (objects_[slot].matrix == matrix && !objects_[slot].is_stale) return;
  store(id, matrix);
  indexNow(slot);
}

void World::placeLater(ObjectId id, const Affine& matrix) {
  const std::size_t slot = slotOf(id);
  if (objects_[slot].matrix == matrix) return;
  indexLater(slot);
  store(id, matrix);
}

void World::edit(ObjectId id, const Affine& matrix) {
  placeLater(id, matrix);
  objects_[slotOf(id)].revision = ++revision_;
}

bool World::isDrafted(ObjectId id) const {
  const std::size_t index = objects_[slotOf(id)].drafted;
  return index < draft_.size() && draft_[index].first == id;
}

void World::keepDraft() {
  is_drafting_ = false;
  draft_.clear();
}

void World::dropDraft() {
  is_drafting_ = false;
  for (const auto& [id, matrix] : draft_) placeLater(id, matrix);
  draft_.clear();
}

Affine World::matrixBeforeDraft(ObjectId id) const {
  return isDrafted(id) ? draft_[objects_[slotOf(id)].drafted].second : instance(id).matrix;
}

std::set<ObjectId> World::takeChanged() {
  return std::exchange(changed_, std::set<ObjectId>()).value_or(std::set<ObjectId>());
}

std::vector<ObjectId> World::ids() const {
  std::vector<ObjectId> ids;
  ids.reserve(objects_.size() - removed_);
  for (std::size_t slot = 0; slot < objects_.size(); ++slot) {
    if (objects_[slot].mesh) ids.push_back(slots_.idAt(slot));
  }
  return ids;
}

std::optional<BroadPhase::Entry> World::entryAt(std::size_t slot) const {
  const Object& object = objects_[slot];
  if (!object.mesh || object.mesh->data().bounds.empty()) return {};
  return BroadPhase::Entry{slots_.idAt(slot), transformed(object.mesh->data().bounds, object.matrix)};
}

void World::index(std::size_t slot) {
  const std::optional<BroadPhase::Entry> entry = entryAt(slot);
  entry ? broad_phase_.put(slot, *entry) : broad_phase_.erase(slot);
}

void World::indexNow(std::size_t slot) {
  if (slot < indexed_) builder_ ? indexLater(slot) : index(slot);
}

void World::indexLater(std::size_t slot) {
  if (slot >= indexed_ || objects_[slot].is_stale) return;
  stale_.push_back(static_cast<std::uint32_t>(slot));
  objects_[slot].is_stale = true;
}

void World::dropBroadPhase() {
  for (const std::uint32_t slot : std::exchange(stale_, {})) objects_[slot].is_stale = false;
  broad_phase_ = {};
  builder_.reset();
  built_ = indexed_ = 0;
}

void World::refresh() {
  while (refreshSome()) safepoint();
}

void World::reindex() {
  dropBroadPhase();
  refresh();
}

bool World::refreshSome() {
  if (built_ == 0 && !objects_.empty()) {
    builder_.emplace(roomAfterBuilding(objects_.size()));
    built_ = objects_.size();
  }
  for (std::size_t k = 0; k < kObjectsPerSafepoint; ++k) {
    if (indexed_ < built_) {
      if (const auto entry = entryAt(indexed_)) builder_->add(indexed_, *entry);
      ++indexed_;
    } else if (builder_) {
      if (builder_->step()) return true;
      broad_phase_ = builder_->take();
      builder_.reset();
    } else if (!stale_.empty()) {
      index(stale_.back());
      objects_[stale_.back()].is_stale = false;
      stale_.pop_back();
    } else if (indexed_ < objects_.size()) {
      index(indexed_);
      ++indexed_;
    } else {
      return false;
    }
  }
  return true;
}

std::vector<ObjectId> World::objectsIn(const Aabb& box) const {
  std::vector<ObjectId> ids;
  broadPhase().overlapping(box, [&](ObjectId id) {
    if (hasTriangles(id)) ids.push_back(id);
  });
  return ids;
}

}  // namespace jostle
