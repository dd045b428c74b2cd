#include "drag/session.h"

#include <utility>

#include "base/check.h"
#include "base/long_loops.h"
#include "base/safepoint.h"
#include "contact/load.h"
#include "jostle/placing_controls.h"
#include "scene/groups.h"

namespace jostle {
namespace {

/// A step may overrun the budget by this share before it is paused, since most steps then end in the call
/// that began them, with a new pose to show.
constexpr double kStepGrace = 0.5;

/// Changing stacks takes tens of microseconds, so a shorter budget than this pauses only between steps.
constexpr double kLeastPausingBudget = 1e-4;

void checkOptions(const SceneState& scene, const GrabOptions& options) {
  checkSnap(options.snap);
  grabControls().check(options);
  static_cast<void>(AllowedDofs(options));  // checks `within` and the locks
  checkIds(scene, options.ignore, "ignore");
  checkIds(scene, options.push, "push");
  checkIds(scene, options.load, "load");
  for (std::size_t k = 0; k < options.push_groups.size(); ++k)
    checkIds(scene, options.push_groups[k], element("push_groups", k));
}

}  // namespace

DragSession::DragSession(Scene& scene, std::unique_ptr<DragObserver> observer)
    : scene_(scene.state()), observer_(std::move(observer)) {}

std::shared_ptr<DragSession> DragSession::grab(Scene& scene, std::span<const ObjectId> ids,
                                               const GrabOptions& options,
                                               std::unique_ptr<DragObserver> observer) {
  SceneState& state = *scene.state();
  const SceneCall call(state, SceneCall::kLeavePaused);
  state.checkNoDrag();
  if (ids.empty()) refuse("ids is empty, but a drag needs an object");
  auto session = std::make_shared<DragSession>(scene, std::move(observer));
  session->time_budget_ = options.time_budget;
  const Deadline due = session->dueFromNow();
  session->ids_ = checkedIds(state, ids, "ids");
  checkOptions(state, options);
  session->snap_ = options.snap;

  // From here on, an error destroys the session, which lets go of the scene.
  session->is_open_ = state.dragging = true;
  state.step_finisher = [weak = std::weak_ptr(session)] {
    const std::shared_ptr<DragSession> open = weak.lock();
    if (open && open->job_.isUnderWay()) open->finishStep();
  };
  if (session->pausesWithinSteps()) {
    session->job_.begin([self = session.get(), options] { self->setUp(options); });
    session->runJob(due);
  } else {
    session->setUp(options);
  }
  return session;
}

/// Finds the load, and makes the gesture. That loads the selection's meshes, so it can take long.
void DragSession::setUp(const GrabOptions& options) {
  World& world = scene_->world;
  const std::size_t own_count = ids_.size();
  appendNew(ids_, options.load);
  if (options.carry) {
    world.refresh();
    appendNew(ids_, findLoad(world, ids_, options.ignore));
  }
  const std::span<const ObjectId> load = std::span(ids_).subspan(own_count);
  shown_.carried.assign(load.begin(), load.end());
  std::sort(shown_.carried.begin(), shown_.carried.end());

  push_groups_.emplace(options, ids_);
  auto gesture = std::make_unique<Gesture>(world, ids_, options, kSeamGaps, own_count);
  std::vector<ObjectId> held = push_groups_->ids();
  if (!held.empty()) gesture->allowPushing(world, *push_groups_, options.ignore);
  if (observer_) {
    GrabOptions resolved = options;
    resolved.carry = false;
    resolved.load.assign(load.begin(), load.end());
    observer_->grabbed(*scene_, std::span(ids_).first(own_count), resolved, *push_groups_);
    gesture->reportTo([this](ObjectId id) { observer_->met(id); });
  }
  grabbed_ = longTable(ids_.size(), [&](std::size_t k) { return world.instance(ids_[k]).matrix; });
  const auto first_grabbed = held.insert(held.end(), ids_.begin(), ids_.end());
  std::sort(first_grabbed, held.end());
  std::inplace_merge(held.begin(), first_grabbed, held.end());
  edits_seen_ = scene_->edits;
  scene_->held = std::move(held);
  gesture_ = std::move(gesture);
}

void DragSession::refuseEnded() { refuse("this drag has ended; grab again to start another"); }

bool DragSession::pausesWithinSteps() const { return time_budget_ >= kLeastPausingBudget; }

Deadline DragSession::dueFromNow() const {
  if (time_budget_ == 0) return kNever;
  return Deadline::clock::now() + Deadline::duration(time_budget_);
}

DragResult DragSession::play(const Event& event, std::uint32_t most_steps) {
  checkEvent(event);
  const SceneCall call(*scene_, SceneCall::kLeavePaused);
  if (!is_open_) refuseEnded();
  const Deadline due = dueFromNow();
  if (pausesWithinSteps() || job_.isUnderWay() || events_.hasWaiting())
    return playInTurn({event, snap_}, due);
  gesture_->limitEvents(due, most_steps);
  solve({event, snap_});
  return shown_;
}

/// Finishes the step that is paused, and then solves the events that have come since, until time is up.
DragResult DragSession::playInTurn(const SnappedEvent& call, Deadline due) {
  if (!job_.isUnderWay()) events_.finishCurrent();
  events_.push(call);
  do {
    if (!job_.isUnderWay()) job_.begin([this, next = events_.beginNext()] { solve(next); });
    // An event that has been overtaken goes only as far as its next step.
    if (gesture_) gesture_->limitEvents(events_.hasWaiting() ? Deadline() : due, Budget::kMaxSteps);
    if (runJob(due) && !events_.hasWaiting()) return shown_;
  } while (Deadline::clock::now() < due);
  DragResult result = shown_;
  result.status = Status::kUnfinished;
  result.blockers.clear();
  result.gave_up = false;
  return result;
}

/// Solves an event until it ends or its budget pauses it between two steps, and writes the pose to the scene.
void DragSession::solve(const SnappedEvent& call) {
  const Deadline began = Deadline::clock::now();
  idle_ = {};

  // Take in whatever the caller has changed in the scene since the last event.
  const bool was_edited = std::exchange(edits_seen_, scene_->edits) != scene_->edits;
  if (was_edited) gesture_->worldChanged();
  if (observer_) observer_->eventBegins(was_edited);
  World& world = scene_->world;
  world.refresh();

  // The caller sees all that the event moves, or none of it.
  DragResult result;
  const Gesture::Bookmark before = gesture_->bookmark();
  world.beginDraft();
  try {
    result = dispatch(call.event, call.snap, *gesture_);
    longLoop(ids_.size(), [&](std::size_t k) { world.placeLater(ids_[k], gesture_->matrixOf(grabbed_[k])); });
  } catch (...) {
    world.dropDraft();
    gesture_->returnTo(before);
    throw;
  }
  world.keepDraft();
  result.carried = std::move(shown_.carried);
  shown_ = std::move(result);
  const Deadline::duration spent = Deadline::clock::now() - began - idle_;
  if (observer_) observer_->eventEnded(call.event, call.snap, shown_, gesture_->stepsTaken(), spent.count());
}

/// Runs the job until a little after it is due, and returns true if it has ended.
bool DragSession::runJob(Deadline due) {
  if (job_.wasLostInFork())
    refuse("the process forked while this scene's drag was unfinished; cancel or finish the drag");
  const auto note_where_it_stopped = [this] {
    paused_at_ = Deadline::clock::now();
    if (!job_.isUnderWay() && !gesture_) release(false);  // it could not be set up
  };
  idle_ += Deadline::clock::now() - paused_at_;
  try {
    job_.runUntil(due + Deadline::duration(kStepGrace * time_budget_));
  } catch (...) {
    note_where_it_stopped();
    throw;
  }
  note_where_it_stopped();
  return !job_.isUnderWay();
}

void DragSession::finishStep() {
  if (gesture_) gesture_->limitEvents(Deadline(), Budget::kMaxSteps);
  runJob(kNever);
}

void DragSession::setSnap(const Snap& snap) {
  const std::lock_guard lock(scene_->mutex);
  if (!is_open_) refuseEnded();
  checkSnap(snap);
  snap_ = snap;
}

void DragSession::setTimeBudget(double seconds) {
  const std::lock_guard lock(scene_->mutex);
  if (!is_open_) refuseEnded();
  checkControl(grabControls().spec("time_budget"), seconds);
  time_budget_ = seconds;
}

bool DragSession::end(bool undo) {
  if (!is_open_) return false;
  const std::lock_guard lock(scene_->mutex);
  if (!is_open_) return false;
  release(undo);
  return true;
}

void DragSession::close(bool undo) {
  if (!is_open_ || scene_->mutex.isOrphaned()) return;
  const Supervisor::Scope never_cancelled(nullptr);
  if (scene_->mutex.isMine()) {
    // The call under way is reading the world. If it is finishing this drag's step, it destroys the session
    // afterwards.
    if (!job_.isRunning()) release(false);
    return;
  }
  scene_->mutex.wait();
  const std::lock_guard lock(scene_->mutex, std::adopt_lock);
  release(undo);
}

void DragSession::release(bool undo) {
  // A step that is paused is abandoned, and the scene stays as the caller last saw it.
  const bool is_half_changed = job_.wasLostInFork();
  job_.abandon();
  scene_->world.dropDraft();
  if (undo && gesture_) {
    for (std::size_t k = 0; k < ids_.size(); ++k) scene_->world.placeLater(ids_[k], grabbed_[k]);
    gesture_->undoPushing();
  }
  if (is_half_changed)
    static_cast<void>(gesture_.release());  // its coroutines cannot be destroyed in mid-run
  gesture_.reset();
  is_open_ = false;
  scene_->dragging = false;
  scene_->step_finisher = nullptr;
  scene_->held.clear();
}

}  // namespace jostle
