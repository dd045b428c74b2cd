#include "plugin/input.h"

#include <maya/M3dView.h>
#include <maya/MDistance.h>
#include <maya/MPoint.h>

#include "plugin/support.h"

namespace jostle::maya {
namespace {

template <class Result>
Result ask(const char* command) {
  Result result{};
  MGlobal::executeCommand(command, result);
  return result;
}

/// Maya snaps to the subdivisions as well as to the main lines.
double gridStep() {
  return MDistance::uiToInternal(ask<double>("grid -query -spacing")) /
         std::max(1, ask<int>("grid -query -divisions"));
}

/// The Step Snap of Maya's own tool, which the J key turns on. The Place tool spins by that of Rotate.
double stepOf(Tool tool) {
  if (tool == Tool::kMove) {
    const bool is_on = ask<int>("manipMoveContext -query -snap Move") != 0;
    return is_on ? MDistance::uiToInternal(ask<double>("manipMoveContext -query -snapValue Move")) : 0;
  }
  if (tool == Tool::kScale) {
    const bool is_on = ask<int>("manipScaleContext -query -snap Scale") != 0;
    return is_on ? ask<double>("manipScaleContext -query -snapValue Scale") : 0;
  }
  const bool is_on = ask<int>("manipRotateContext -query -snap Rotate") != 0;
  return is_on ? ask<double>("manipRotateContext -query -snapValue Rotate") * kPi / 180 : 0;
}

}  // namespace

Pointer pointerAt(const MEvent& event) {
  short x = 0, y = 0;
  MPoint near_point, far_point;
  event.getPosition(x, y);
  check(M3dView::active3dView().viewToWorld(x, y, near_point, far_point), "find what is under the cursor");
  return {.ray = {toVec3(near_point), toVec3(far_point - near_point)},
          .x = static_cast<double>(x),
          .y = static_cast<double>(y),
          .middle_button = event.mouseButton() == MEvent::kMiddleMouse};
}

void readKeys(Tool tool, Pointer& pointer) {
  const int keys = ask<int>("getModifiers");
  pointer.shift = (keys & MEvent::shiftKey) != 0;
  pointer.control = (keys & MEvent::controlKey) != 0;
  pointer.snapping = {.grid = ask<int>("snapMode -query -grid") != 0 ? gridStep() : 0,
                      .points = ask<int>("snapMode -query -point") != 0,
                      .step = stepOf(tool)};
}

}  // namespace jostle::maya
