#include "scene/transaction.h"

#include "base/assert.h"

namespace jostle {

Transaction::Transaction(Scene& scene)
    : scene_(*scene.state()), call_(scene_), first_added_(scene_.world.idLimit()) {
  scene_.checkNoDrag();
  scene_.world.compact();
  scene_.world.refresh();
}

Transaction::~Transaction() {
  if (committed_) return;
  const Supervisor::Scope never_cancelled(nullptr);
  for (const auto& [id, mesh] : removed_) scene_.world.restore(id, mesh);
  for (const auto& [id, matrix] : originals_) {
    if (id < first_added_) scene_.world.placeLater(id, matrix);
  }
  scene_.world.truncate(first_added_);
}

ObjectId Transaction::add(const Mesh& mesh, const Affine& matrix) {
  const ObjectId id = scene_.world.add(mesh, matrix);
  scene_.world.refresh();
  return id;
}

void Transaction::remove(ObjectId id) {
  if (id < first_added_) removed_.emplace(id, world().mesh(id));
  scene_.world.remove(id);
}

void Transaction::place(ObjectId id, const Affine& matrix) {
  JOSTLE_ASSERT(!committed_);
  originals_.try_emplace(id, world().instance(id).matrix);
  scene_.world.place(id, matrix);
}

void Transaction::move(const Group& group, const Affine& motion) {
  for (const ObjectId id : group) place(id, motion * world().instance(id).matrix);
}

Affine Transaction::original(ObjectId id) const {
  const auto found = originals_.find(id);
  return found != originals_.end() ? found->second : world().instance(id).matrix;
}

void Transaction::commit(const Progress& progress) {
  report(progress, 1);
  committed_ = true;
}

}  // namespace jostle
