#include "jostle/scene.h"

#include "base/check.h"
#include "base/hash_tables.h"
#include "scene/scene_state.h"

namespace jostle {
namespace {

void checkEditable(const SceneState& state, ObjectId id) {
  state.checkId(id, "id");
  state.finishPausedStep();
  if (std::binary_search(state.held.begin(), state.held.end(), id)) {
    refuse("id is ", id, ", which an open drag holds; finish or cancel the drag first");
  }
}

}  // namespace

void SceneState::checkId(ObjectId id, std::string_view name) const {
  if (world.contains(id)) return;
  refuse(name, " is ", id, id >= 0 && id < world.idLimit() ? ", which was removed from" : ", which is not in",
         " the scene");
}

void SceneState::checkNoDrag() const {
  if (dragging) refuse("the scene has an open drag; finish or cancel it first");
}

Scene::Scene(Vec3 up, bool single_precision, int threads) {
  checkBetween(threads, 0, kMaxThreads, "threads");
  state_ = std::make_shared<SceneState>(checkedDirection(up, "up"), single_precision ? kFloatRounding : 0,
                                        threads);
}

Scene::Stored Scene::stored(const Progress& given_progress) const {
  const WatchedProgress progress(given_progress);
  const SceneCall call(*state_);
  const World& world = state_->world;
  Stored stored{world.up(), world.rounding() > 0, state_->threads, world.idLimit()};
  HashMap<const MeshData*, std::int64_t> index_of;
  forEachReporting(world.slotCount(), progress, 0, 1, [&](std::size_t slot) {
    const ObjectId id = world.idAt(slot);
    if (!world.contains(id)) return;
    const auto [entry, is_new] = index_of.emplace(&world.mesh(id).data(), stored.meshes.size());
    if (is_new) stored.meshes.push_back(world.mesh(id));
    stored.ids.push_back(id);
    stored.mesh_indices.push_back(entry->second);
    stored.matrices.push_back(toMatrix(world.instance(id).matrix));
  });
  return stored;
}

Scene Scene::fromStored(const Stored& stored, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  const std::size_t count = stored.ids.size();
  if (stored.mesh_indices.size() != count || stored.matrices.size() != count)
    refuse("there are ", count, " ids, but not as many matrices and mesh indices");
  checkBetween(stored.next_id, 0, kMaxObjects, "next_id");
  Scene scene(stored.up, stored.single_precision, stored.threads);
  World& world = scene.state_->world;
  // Making a direction of unit length a second time could change its last bit.
  if (length(world.up() - stored.up) < 1e-12) world = World(stored.up, world.rounding());
  world.reserve(count);
  forEachReporting(count, progress, 0, 1, [&](std::size_t k) {
    const ObjectId id = stored.ids[k];
    const std::int64_t mesh = stored.mesh_indices[k];
    if (id <= (k > 0 ? stored.ids[k - 1] : -1) || id >= stored.next_id)
      refuse(element("ids", k), " is ", id, ", but ids must ascend from 0 and stay below next_id");
    if (mesh < 0 || mesh >= std::ssize(stored.meshes))
      refuse(element("mesh_indices", k), " is ", mesh, ", but there are ", stored.meshes.size(), " meshes");
    if (!isAffine(stored.matrices[k])) checkMatrix(stored.matrices[k], element("matrices", k));
    world.add(stored.meshes[mesh], toAffine(stored.matrices[k]));
  });
  world.renumber(stored.ids, stored.next_id);
  return scene;
}

ObjectId Scene::add(const Mesh& mesh, const Matrix4& matrix) {
  checkMatrix(matrix, "matrix");
  return addMany(mesh, {&matrix, 1})[0];
}

std::vector<ObjectId> Scene::addMany(const Mesh& mesh, std::span<const Matrix4> matrices,
                                     const Progress& progress) {
  return addEach({&mesh, 1}, matrices, progress);
}

std::vector<ObjectId> Scene::addEach(std::span<const Mesh> meshes, std::span<const Matrix4> matrices,
                                     const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  if (meshes.size() != 1 && meshes.size() != matrices.size())
    refuse("there are ", meshes.size(), " meshes for ", matrices.size(), " matrices");
  const std::lock_guard lock(state_->mutex);
  if (matrices.size() + state_->world.idLimit() > kMaxObjects) {
    refuse("matrices has ", matrices.size(), " rows, but a scene gives out at most ", kMaxObjects, " ids");
  }
  forEachReporting(matrices.size(), progress, 0, 0.25, [&](std::size_t k) {
    if (!isAffine(matrices[k])) checkMatrix(matrices[k], element("matrices", k));
  });
  state_->finishPausedStep();
  World& world = state_->world;
  std::vector<ObjectId> ids;
  ids.reserve(matrices.size());
  world.reserve(matrices.size());
  try {
    forEachReporting(matrices.size(), progress, 0.25, 1, [&](std::size_t k) {
      ids.push_back(world.add(meshes[k % meshes.size()], toAffine(matrices[k])));
    });
    report(progress, 1);
  } catch (...) {
    world.truncate(world.idLimit() - std::ssize(ids));
    throw;
  }
  ++state_->edits;
  return ids;
}

void Scene::remove(ObjectId id) {
  const std::lock_guard lock(state_->mutex);
  checkEditable(*state_, id);
  state_->world.remove(id);
  state_->world.compact();
  ++state_->edits;
}

void Scene::setMatrix(ObjectId id, const Matrix4& matrix) {
  const std::lock_guard lock(state_->mutex);
  checkEditable(*state_, id);
  checkMatrix(matrix, "matrix");
  state_->world.edit(id, toAffine(matrix));
  ++state_->edits;
}

Matrix4 Scene::matrix(ObjectId id) const {
  const std::lock_guard lock(state_->mutex);
  state_->checkId(id, "id");
  return toMatrix(state_->world.matrixBeforeDraft(id));
}

Mesh Scene::mesh(ObjectId id) const {
  const std::lock_guard lock(state_->mutex);
  state_->checkId(id, "id");
  return state_->world.mesh(id);
}

std::vector<ObjectId> Scene::ids() const {
  const std::lock_guard lock(state_->mutex);
  return state_->world.ids();
}

Vec3 Scene::up() const { return state_->world.up(); }

}  // namespace jostle
