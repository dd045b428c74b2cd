#include "drag/session.h"

#include <utility>

#include "base/check.h"
#include "contact/load.h"
#include "jostle/placing_controls.h"
#include "scene/groups.h"

namespace jostle {
namespace {

/// Callers give the three steps as one argument, so a refusal names its element and not the control.
void checkSnap(const Snap& snap) {
  const auto check = [](double step, std::string_view control, std::string_view name) {
    const ControlRange limits = grabControls().spec(control).limits;
    checkBetween(step, limits.least, limits.most, name);
  };
  check(snap.offset, "snap_offset", "snap[0], the step for offset,");
  check(snap.angle, "snap_angle", "snap[1], the step for angle,");
  check(snap.factor, "snap_factor", "snap[2], the step for factor,");
}

void checkOptions(const SceneState& scene, const GrabOptions& options) {
  checkSnap(options.snap);
  grabControls().check(options);
  checkIds(scene, options.ignore, "ignore");
  checkIds(scene, options.push, "push");
  checkIds(scene, options.load, "load");
  for (std::size_t k = 0; k < options.push_groups.size(); ++k)
    checkIds(scene, options.push_groups[k], element("push_groups", k));
}

void checkEvent(const Event& event) {
  if (event.kind == EventKind::kMove) {
    checkVector(event.vector, "offset");
  } else if (event.kind == EventKind::kRotate) {
    checkedDirection(event.vector, "axis");
    checkBetween(event.angle, -kMaxAngleTotal, kMaxAngleTotal, "angle");
  } else if (event.kind == EventKind::kPlace) {
    checkVector(event.origin, "origin");
    checkedDirection(event.vector, "direction");
    checkBetween(event.angle, -kMaxAngleTotal, kMaxAngleTotal, "spin");
  } else {
    for (int k = 0; k < 3; ++k)
      checkBetween(at(event.vector, k), 1 / kMaxFactor, kMaxFactor, element("factor", k));
  }
}

/// Rounds to a multiple of `step`, unless the step is zero or lost in the value's own rounding.
double rounded(double value, double step) {
  return step > 1e-15 * std::abs(value) ? std::round(value / step) * step : value;
}

}  // namespace

DragSession::DragSession(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options,
                         std::unique_ptr<DragObserver> observer)
    : scene_(scene.state()),
      snap_(options.snap),
      time_budget_(options.time_budget),
      observer_(std::move(observer)) {
  const SceneCall call(*scene_);
  World& world = scene_->world;
  scene_->checkNoDrag();
  if (ids.empty()) refuse("ids is empty, but a drag needs an object");
  ids_ = checkedIds(*scene_, ids, "ids");
  checkOptions(*scene_, options);

  // The load joins the selection.
  const std::size_t own_count = ids_.size();
  appendNew(ids_, options.load);
  if (options.carry) {
    world.refresh();
    appendNew(ids_, findLoad(world, ids_, options.ignore));
  }
  const std::span<const ObjectId> load = std::span(ids_).subspan(own_count);
  carried_.assign(load.begin(), load.end());
  std::sort(carried_.begin(), carried_.end());

  push_groups_.emplace(options, ids_);
  for (const ObjectId id : ids_) grabbed_.push_back(world.instance(id).matrix);
  gesture_ = std::make_unique<Gesture>(world, ids_, options, kSeamGaps, own_count);
  std::vector<ObjectId> held = push_groups_->ids();
  if (!held.empty()) gesture_->allowPushing(world, *push_groups_, options.ignore);
  if (observer_) {
    GrabOptions resolved = options;
    resolved.carry = false;
    resolved.load.assign(load.begin(), load.end());
    observer_->grabbed(*scene_, std::span(ids_).first(own_count), resolved, *push_groups_);
    gesture_->reportTo([this](ObjectId id) { observer_->met(id); });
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
  gesture_->limitEvents(time_budget_, most_steps);

  // Take in whatever the caller has changed in the scene since the last event.
  const bool was_edited = std::exchange(edits_seen_, scene_->edits) != scene_->edits;
  if (was_edited) gesture_->worldChanged();
  if (observer_) observer_->eventBegins(was_edited);
  World& world = scene_->world;
  world.refresh();

  // Solve the event, and write the selection to the scene.
  DragResult result = dispatch(event);
  result.carried = carried_;
  for (std::size_t k = 0; k < ids_.size(); ++k) world.place(ids_[k], gesture_->matrixOf(grabbed_[k]));
  if (observer_) observer_->eventEnded(event, snap_, result, gesture_->stepsTaken());
  return result;
}

/// Snaps an event, keeps it to the allowed degrees of freedom, and hands it to the gesture.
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
  if (event.kind == EventKind::kPlace) {
    return gesture_->place({event.origin, checkedDirection(event.vector, "direction"), event.align,
                            rounded(event.angle, snap_.angle), snap_.offset, snap_.corners});
  }
  Vec3 factors = event.vector;
  for (double* factor : {&factors.x, &factors.y, &factors.z}) {
    // An axis left alone stays alone.
    if (*factor != 1) *factor = std::max(rounded(*factor, snap_.factor), snap_.factor);
  }
  return gesture_->scale(dofs.allowedScale(factors), event.through);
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
  checkControl(grabControls().spec("time_budget"), seconds);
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

}  // namespace jostle
