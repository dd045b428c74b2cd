#include "drag/event.h"

#include "base/check.h"
#include "drag/gesture.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// Rounds to a multiple of `step`, unless the step is zero or lost in the value's own rounding.
double rounded(double value, double step) {
  return step > 1e-15 * std::abs(value) ? std::round(value / step) * step : value;
}

}  // namespace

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

DragResult dispatch(const Event& event, const Snap& snap, Gesture& gesture) {
  const AllowedDofs& dofs = gesture.dofs();
  if (event.kind == EventKind::kMove) {
    if (snap.offset == 0) return gesture.move(event.vector, event.through);
    Vec3 snapped;
    for (const Vec3 axis : dofs.axes()) snapped += axis * rounded(dot(event.vector, axis), snap.offset);
    return gesture.move(snapped, event.through);
  }
  if (event.kind == EventKind::kRotate) {
    const auto [axis, angle] =
        dofs.allowedTurn(checkedDirection(event.vector, "axis"), rounded(event.angle, snap.angle));
    return gesture.rotate(axis, angle, event.through);
  }
  if (event.kind == EventKind::kPlace) {
    return gesture.place({event.origin, checkedDirection(event.vector, "direction"), event.align,
                          rounded(event.angle, snap.angle), snap.offset, snap.corners});
  }
  Vec3 factors = event.vector;
  for (double* factor : {&factors.x, &factors.y, &factors.z}) {
    // An axis left alone stays alone.
    if (*factor != 1) *factor = std::max(rounded(*factor, snap.factor), snap.factor);
  }
  return gesture.scale(dofs.allowedScale(factors), event.through);
}

}  // namespace jostle
