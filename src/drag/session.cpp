#include "drag/session.h"

#include "base/check.h"
#include "scene/groups.h"

namespace jostle {
namespace {

void checkSnap(const Snap& snap) {
  checkBetween(snap.offset, 0, kMaxMagnitude, "snap[0], the step for offset,");
  checkBetween(snap.angle, 0, kMaxMagnitude, "snap[1], the step for angle,");
  checkBetween(snap.factor, 0, kMaxFactor, "snap[2], the step for factor,");
}

void checkOptions(const SceneState& scene, const GrabOptions& options) {
  if (options.pivot) checkVector(*options.pivot, "pivot");
  checkBetween(options.sink, 0, kMaxMagnitude, "sink");
  checkBetween(options.time_budget, 0, kMaxMagnitude, "time_budget");
  checkSnap(options.snap);
  checkIds(scene, options.ignore, "ignore");
  checkIds(scene, options.push, "push");
  for (std::size_t k = 0; k < options.push_groups.size(); ++k)
    checkIds(scene, options.push_groups[k], element("push_groups", k));
}

void checkEvent(const Event& event) {
  if (event.kind == EventKind::kMove) {
    checkVector(event.vector, "offset");
  } else if (event.kind == EventKind::kRotate) {
    checkedDirection(event.vector, "axis");
    checkBetween(event.angle, -kMaxAngleTotal, kMaxAngleTotal, "angle");
  } else {
    for (int k = 0; k < 3; ++k)
      checkBetween(at(event.vector, k), 1 / kMaxFactor, kMaxFactor, element("factor", k));
  }
}

double rounded(double value, double step) {
  return step > 1e-15 * std::abs(value) ? std::round(value / step) * step : value;
}

}  // namespace

Vec3 sumOfPositions(const World& world, std::span<const ObjectId> ids) {
  Vec3 sum;
  for (const ObjectId id : ids) sum += world.instance(id).matrix.translation;
  return sum;
}

DragSession::DragSession(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options)
    : scene_(scene.state()), snap_(options.snap), time_budget_(options.time_budget) {
  const SceneCall call(*scene_);
  World& world = scene_->world;
  scene_->checkNoDrag();
  if (ids.empty()) refuse("ids is empty, but a drag needs an object");
  ids_ = checkedIds(*scene_, ids, "ids");
  checkOptions(*scene_, options);
  push_groups_.emplace(options, ids_);
  for (const ObjectId id : ids_) grabbed_.push_back(world.instance(id).matrix);
  gesture_ = std::make_unique<Gesture>(world, ids_, options);
  std::vector<ObjectId> held = push_groups_->ids();
  if (!held.empty()) gesture_->allowPushing(world, *push_groups_, options.ignore);
  if (options.record) {
    journal_ = {world.up(), world.rounding() > 0, ids_, options, {}, {}, {}};
    for (const ObjectId id : ids_) note(id);
    gesture_->reportTo([this](ObjectId id) { note(id); });
  }
  held.insert(held.end(), ids_.begin(), ids_.end());
  std::sort(held.begin(), held.end());
  edits_seen_ = scene_->edits;
  scene_->held = std::move(held);
  scene_->dragging = true;
}

void DragSession::refuseEnded() { refuse("this drag has ended; grab again to start another"); }

DragResult DragSession::play(const Event& event, std::uint32_t most_steps) {
  checkEvent(event);
  const SceneCall call(*scene_);
  if (!gesture_) refuseEnded();
  const auto began = journal_ ? Budget::Clock::now() : Budget::Clock::time_point{};
  gesture_->limitEvents(time_budget_, most_steps);
  World& world = scene_->world;
  if (edits_seen_ != scene_->edits) {
    gesture_->worldChanged();
    if (journal_) noteEdits();
  }
  edits_seen_ = scene_->edits;
  world.refresh();
  DragResult result = dispatch(event);
  for (std::size_t k = 0; k < ids_.size(); ++k) world.place(ids_[k], gesture_->matrixOf(grabbed_[k]));

  if (journal_) {
    if (edit_is_pending_) edited_entry_ = journal_->entries.size();
    const std::chrono::duration<double> spent = Budget::Clock::now() - began;
    journal_->entries.push_back({event, snap_, std::exchange(edit_is_pending_, false),
                                 std::exchange(pending_, {}), gesture_->stepsTaken(), spent.count(),
                                 result.status, world.instance(ids_[0]).matrix,
                                 sumOfPositions(world, result.pushed)});
  }
  return result;
}

DragResult DragSession::dispatch(const Event& event) {
  const AllowedDofs& dofs = gesture_->dofs();
  if (event.kind == EventKind::kMove) {
    if (snap_.offset == 0) return gesture_->move(event.vector, event.through);
    Vec3 snapped;
    for (const Vec3 axis : dofs.axes()) snapped += axis * rounded(dot(event.vector, axis), snap_.offset);
    return gesture_->move(snapped, event.through);
  }
  if (event.kind == EventKind::kRotate) {
    const auto [axis, angle] =
        dofs.allowedTurn(checkedDirection(event.vector, "axis"), rounded(event.angle, snap_.angle));
    return gesture_->rotate(axis, angle, event.through);
  }
  Vec3 factors = event.vector;
  for (double* factor : {&factors.x, &factors.y, &factors.z}) {
    // An axis left alone stays alone.
    if (*factor != 1) *factor = std::max(rounded(*factor, snap_.factor), snap_.factor);
  }
  return gesture_->scale(dofs.allowedScale(factors), event.through);
}

void DragSession::note(ObjectId id) {
  if (!journal_ || noted_.contains(id)) return;
  const World& world = scene_->world;
  const auto group = push_groups_ ? push_groups_->groupOf(id) : std::nullopt;
  const std::span<const ObjectId> members = group ? push_groups_->members(*group) : std::span(&id, 1);
  // A host may be unable to supply a mesh on demand by the time that the recording is saved.
  for (const ObjectId member : members) static_cast<void>(world.mesh(member).triangles());
  // What the drag holds has not changed since the grab, and anything else not since the last edit.
  std::vector<Journal::Placing>& placings = group              ? journal_->placings
                                            : edit_is_pending_ ? pending_
                                            : edited_entry_    ? journal_->entries[*edited_entry_].placings
                                                               : journal_->placings;
  for (const ObjectId member : members) {
    noted_.emplace(member, world.instance(member).matrix);
    journal_->meshes.emplace(member, world.mesh(member));
    placings.push_back({member, world.instance(member).matrix});
  }
}

void DragSession::noteEdits() {
  edit_is_pending_ = true;
  const World& world = scene_->world;
  for (auto next = noted_.begin(); next != noted_.end();) {
    const auto entry = next++;
    auto& [id, matrix] = *entry;
    if (std::binary_search(scene_->held.begin(), scene_->held.end(), id)) continue;
    if (!world.contains(id)) {
      pending_.push_back({id, {}});
      noted_.erase(entry);
    } else if (matrix != world.instance(id).matrix) {
      matrix = world.instance(id).matrix;
      pending_.push_back({id, matrix});
    }
  }
}

void DragSession::setSnap(const Snap& snap) {
  const std::lock_guard lock(scene_->mutex);
  if (!gesture_) refuseEnded();
  checkSnap(snap);
  snap_ = snap;
}

void DragSession::setTimeBudget(double seconds) {
  const std::lock_guard lock(scene_->mutex);
  if (!gesture_) refuseEnded();
  checkBetween(seconds, 0, kMaxMagnitude, "time_budget");
  time_budget_ = seconds;
}

bool DragSession::end(bool undo) {
  if (!is_open_) return false;
  const std::lock_guard lock(scene_->mutex);
  if (!gesture_) return false;
  release(undo);
  return true;
}

void DragSession::close(bool undo) {
  if (!is_open_) return;
  if (scene_->mutex.isMine()) {
    release(false);  // the call under way is reading the world
    return;
  }
  scene_->mutex.wait();
  release(undo);
  scene_->mutex.unlock();
}

void DragSession::release(bool undo) {
  if (undo) {
    for (std::size_t k = 0; k < ids_.size(); ++k) scene_->world.place(ids_[k], grabbed_[k]);
    gesture_->undoPushing();
  }
  gesture_.reset();
  is_open_ = false;
  scene_->dragging = false;
  scene_->held.clear();
}

Journal DragSession::journal() const {
  const std::lock_guard lock(scene_->mutex);
  if (!journal_) refuse("this drag was not recorded; grab with record set");
  return *journal_;
}

}  // namespace jostle
