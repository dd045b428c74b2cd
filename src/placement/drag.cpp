// The public face of a gesture: checks and snaps input, takes the scene's lock, and writes the result.
#include "jostle/drag.h"

#include <exception>

#include "placement/gesture.h"
#include "placement/ids.h"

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
  checkSnap(options.snap);
  checkedIds(scene, options.ignore, "ignore");
}

double rounded(double value, double step) {
  return step > 1e-15 * std::abs(value) ? std::round(value / step) * step : value;
}

}  // namespace

struct Drag::State {
  std::shared_ptr<SceneState> scene;
  std::vector<ObjectId> ids;
  std::vector<Affine> grabbed;
  Snap snap;
  std::unique_ptr<Gesture> gesture;  // gone once the drag has ended
  std::uint64_t edits_seen = 0;
  int exceptions_at_grab = std::uncaught_exceptions();

  void checkOpen() const {
    if (!gesture) refuse("this drag has ended; grab again to start another");
  }

  template <class Event>
  DragResult play(const Event& event) {
    const std::lock_guard lock(scene->mutex);
    checkOpen();
    if (edits_seen != scene->edits) gesture->worldChanged();
    edits_seen = scene->edits;
    scene->world.refresh();
    DragResult result = event(*gesture);
    for (std::size_t k = 0; k < ids.size(); ++k) scene->world.place(ids[k], gesture->matrixOf(grabbed[k]));
    return result;
  }

  void end(bool undo) {
    if (!gesture) return;
    for (std::size_t k = 0; undo && k < ids.size(); ++k) scene->world.place(ids[k], grabbed[k]);
    gesture.reset();
    scene->dragging = false;
    scene->held.clear();
  }
};

Drag::Drag(Scene& scene, std::span<const ObjectId> ids, const GrabOptions& options)
    : state_(std::make_unique<State>()) {
  SceneState& shared = *scene.state();
  const std::lock_guard lock(shared.mutex);
  checkNoDrag(shared);
  if (ids.empty()) refuse("ids is empty, but a drag needs an object");
  State& state = *state_;
  state.scene = scene.state();
  state.ids = checkedIds(shared, ids, "ids");
  checkOptions(shared, options);
  state.snap = options.snap;
  for (const ObjectId id : state.ids) state.grabbed.push_back(shared.world.body(id).matrix);
  state.gesture = std::make_unique<Gesture>(shared.world, state.ids, options);
  state.edits_seen = shared.edits;
  shared.held = state.ids;
  std::sort(shared.held.begin(), shared.held.end());
  shared.dragging = true;
}

Drag::~Drag() {
  const std::lock_guard lock(state_->scene->mutex);
  state_->end(std::uncaught_exceptions() > state_->exceptions_at_grab);
}

DragResult Drag::move(Vec3 offset, bool through) {
  checkVector(offset, "offset");
  return state_->play([&](Gesture& gesture) {
    const double step = state_->snap.offset;
    Vec3 snapped;
    for (const Vec3 axis : gesture.limits().axes()) snapped += axis * rounded(dot(offset, axis), step);
    return gesture.move(step > 0 ? snapped : offset, through);
  });
}

DragResult Drag::rotate(Vec3 axis, double angle, bool through) {
  axis = checkedDirection(axis, "axis");
  checkBetween(angle, -kMaxAngleTotal, kMaxAngleTotal, "angle");
  return state_->play([&](Gesture& gesture) {
    const auto turn = gesture.limits().allowedTurn(axis, rounded(angle, state_->snap.angle));
    return gesture.rotate(turn.first, turn.second, through);
  });
}

DragResult Drag::scale(Vec3 factors, bool through) {
  for (int k = 0; k < 3; ++k) checkBetween(at(factors, k), 1 / kMaxFactor, kMaxFactor, element("factor", k));
  return state_->play([&](Gesture& gesture) {
    const double step = state_->snap.factor;
    for (double* factor : {&factors.x, &factors.y, &factors.z}) {
      if (*factor != 1) *factor = std::max(rounded(*factor, step), step);  // an axis left alone stays alone
    }
    return gesture.scale(gesture.limits().allowedScale(factors), through);
  });
}

void Drag::setSnap(const Snap& snap) {
  const std::lock_guard lock(state_->scene->mutex);
  state_->checkOpen();
  checkSnap(snap);
  state_->snap = snap;
}

void Drag::cancel() {
  const std::lock_guard lock(state_->scene->mutex);
  state_->checkOpen();
  state_->end(true);
}

void Drag::finish() {
  const std::lock_guard lock(state_->scene->mutex);
  state_->end(false);
}

bool Drag::isOpen() const {
  const std::lock_guard lock(state_->scene->mutex);
  return state_->gesture != nullptr;
}

}  // namespace jostle
