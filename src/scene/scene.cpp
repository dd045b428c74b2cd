#include "jostle/scene.h"

#include "base/check.h"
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

ObjectId Scene::add(const Mesh& mesh, const Matrix4& matrix) {
  checkMatrix(matrix, "matrix");
  return addMany(mesh, {&matrix, 1})[0];
}

std::vector<ObjectId> Scene::addMany(const Mesh& mesh, std::span<const Matrix4> matrices) {
  return addEach({&mesh, 1}, matrices);
}

std::vector<ObjectId> Scene::addEach(std::span<const Mesh> meshes, std::span<const Matrix4> matrices) {
  if (meshes.size() != 1 && meshes.size() != matrices.size())
    refuse("there are ", meshes.size(), " meshes for ", matrices.size(), " matrices");
  const std::lock_guard lock(state_->mutex);
  if (matrices.size() + state_->world.idLimit() > kMaxObjects) {
    refuse("matrices has ", matrices.size(), " rows, but a scene gives out at most ", kMaxObjects, " ids");
  }
  for (std::size_t k = 0; k < matrices.size(); ++k) {
    if (!isAffine(matrices[k])) checkMatrix(matrices[k], element("matrices", k));
  }
  state_->finishPausedStep();
  std::vector<ObjectId> ids;
  ids.reserve(matrices.size());
  state_->world.reserve(matrices.size());
  for (const Matrix4& matrix : matrices)
    ids.push_back(state_->world.add(meshes[ids.size() % meshes.size()], toAffine(matrix)));
  ++state_->edits;
  return ids;
}

void Scene::remove(ObjectId id) {
  const std::lock_guard lock(state_->mutex);
  checkEditable(*state_, id);
  state_->world.remove(id);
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
  std::vector<ObjectId> ids;
  for (ObjectId id = 0; id < state_->world.idLimit(); ++id) {
    if (state_->world.contains(id)) ids.push_back(id);
  }
  return ids;
}

Vec3 Scene::up() const { return state_->world.up(); }

}  // namespace jostle
