// The public face of a gesture: checks and snaps input, takes the scene's lock, and writes the result.
#include "jostle/drag.h"

#include <exception>

#include "placement/gesture.h"
#include "placement/ids.h"

namespace jostle {
namespace {

GrabOptions checked(const SceneState& scene, GrabOptions options) {
  if (options.pivot) checkVector(*options.pivot, "pivot");
  std::vector<Vec3>& within = options.within;
  if (within.size() > 2) refuse("within has ", within.size(), " directions, but takes one or two");
  for (std::size_t k = 0; k < within.size(); ++k)
    within[k] = checkedDirection(within[k], element("within", k));
  if (within.size() == 2) {
    const Vec3 second = across(within[1], within[0]);
    if (length(second) < 1e-6) refuse("within[1] is parallel to within[0], so they give no plane");
    within[1] = normalized(second);
  }
  checkBetween(options.sink, 0, kMaxMagnitude, "sink");
  checkBetween(options.snap.offset, 0, kMaxMagnitude, "snap[0], the step for offset,");
  checkBetween(options.snap.angle, 0, kMaxMagnitude, "snap[1], the step for angle,");
  checkBetween(options.snap.factor, 0, kMaxFactor, "snap[2], the step for factor,");
  options.ignore = checkedIds(scene, options.ignore, "ignore");
  return options;
}

double rounded(double value, double step) {
  return step > 1e-15 * std::abs(value) ? std::round(value / step) * step : value;
}

}  // namespace

struct Drag::State {
  std::shared_ptr<SceneState> scene;
  std::vector<ObjectId> ids;
  std::vector<Affine> grabbed;
  GrabOptions options;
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
  state.options = checked(shared, options);
  for (const ObjectId id : state.ids) state.grabbed.push_back(shared.world.body(id).matrix);
  state.gesture = std::make_unique<Gesture>(shared.world, state.ids, state.options);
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
  const GrabOptions& options = state_->options;
  if (const double step = options.snap.offset; step > 0) {
    using Axes = std::span<const Vec3>;
    const Mat3 world_axes;
    Vec3 snapped;
    for (const Vec3 axis : options.within.empty() ? Axes(world_axes.column) : Axes(options.within)) {
      snapped += axis * rounded(dot(offset, axis), step);
    }
    offset = snapped;
  }
  return state_->play([&](Gesture& gesture) { return gesture.move(offset, through); });
}

DragResult Drag::rotate(Vec3 axis, double angle, bool through) {
  axis = checkedDirection(axis, "axis");
  checkBetween(angle, -kMaxAngleTotal, kMaxAngleTotal, "angle");
  angle = rounded(angle, state_->options.snap.angle);
  return state_->play([&](Gesture& gesture) { return gesture.rotate(axis, angle, through); });
}

DragResult Drag::scale(Vec3 factors, bool through) {
  const double step = state_->options.snap.factor;
  for (int axis = 0; axis < 3; ++axis) {
    double& factor = at(factors, axis);
    checkBetween(factor, 1 / kMaxFactor, kMaxFactor, element("factor", axis));
    if (factor != 1) factor = std::max(rounded(factor, step), step);  // an axis left alone stays alone
  }
  return state_->play([&](Gesture& gesture) { return gesture.scale(factors, through); });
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
