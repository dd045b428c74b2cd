// The events that Maya gives a tool and its handle for what an artist does.
#include <maya/MDoubleArray.h>
#include <maya/MIntArray.h>
#include <maya/MPxManipContainer.h>
#include <maya/MUIDrawManager.h>

#include <utility>

#include "standin/api.h"
#include "standin/tools.h"

namespace standin {
namespace {

enum class Phase { kPress, kDrag, kRelease };

struct Grip {
  MVector value, axes;
  /// The value that the mouse has asked for.
  MVector wanted;
};

MPxContext& currentTool() {
  if (tools().current == nullptr) refuse("an event with none of the plug-in's tools current");
  return *tools().current->tool;
}

void tellTool(Phase phase) {
  MPxContext& tool = currentTool();
  auto& event = opaque<MEvent>();
  if (tools().legacy_viewport) {
    phase == Phase::kPress  ? tool.doPress(event)
    : phase == Phase::kDrag ? tool.doDrag(event)
                            : tool.doRelease(event);
    return;
  }
  auto& draw = opaque<MHWRender::MUIDrawManager>();
  const auto& frame = opaque<MHWRender::MFrameContext>();
  phase == Phase::kPress  ? tool.doPress(event, draw, frame)
  : phase == Phase::kDrag ? tool.doDrag(event, draw, frame)
                          : tool.doRelease(event, draw, frame);
}

Handle& heldHandle() {
  if (shownHandle() == nullptr) refuse("an event on a handle that is not there");
  return *shownHandle();
}

void tellHandle(Phase phase) {
  if (maya().unknowns.context_hears_handle_drag) tellTool(phase);
  auto& container = static_cast<MPxManipContainer&>(*heldHandle().container->user);
  const MStatus status = phase == Phase::kPress  ? container.doPress()
                         : phase == Phase::kDrag ? container.doDrag()
                                                 : container.doRelease();
  if (status != MS::kUnknownParameter)
    refuse("a handle that keeps an event from Maya, and so would not move");
}

void hold(Tools::Held what, MEvent::MouseButtonType button) {
  if (std::exchange(tools().held, what) != Tools::kNothing) refuse("a press while the button is down");
  tools().button = button;
}

}  // namespace

void pressHandle(MEvent::MouseButtonType button) {
  hold(Tools::kHandle, button);
  maya().part<Grip>() = {heldHandle().value, heldHandle().axes(), heldHandle().value};
  tellHandle(Phase::kPress);
}

void dragHandle(const MVector& change) {
  Grip& grip = maya().part<Grip>();
  const MVector& from = grip.value;
  const Handle::Kind kind = heldHandle().kind;
  grip.wanted = kind == Handle::kMove     ? from + change
                : kind == Handle::kRotate ? anglesOf(eulerMatrix(change) * eulerMatrix(from))
                                          : MVector(from.x * change.x, from.y * change.y, from.z * change.z);
  heldHandle().has_been_dragged = true;
  if (!maya().unknowns.handle_value_lags) heldHandle().value = grip.wanted;
  tellHandle(Phase::kDrag);
  heldHandle().value = grip.wanted;
  drawView();
}

void pressAt(double x, double z, MEvent::MouseButtonType button) {
  hold(Tools::kView, button);
  pointAt(x, z);
  tellTool(Phase::kPress);
}

void hoverAt(double x, double z) {
  pointAt(x, z);
  currentTool().doPtrMoved(opaque<MEvent>(), opaque<MHWRender::MUIDrawManager>(),
                           opaque<MHWRender::MFrameContext>());
}

void dragTo(double x, double z) {
  pointAt(x, z);
  tellTool(Phase::kDrag);
}

void letGo() {
  if (tools().held == Tools::kView) tellTool(Phase::kRelease);
  if (tools().held == Tools::kHandle && shownHandle() != nullptr) {
    const std::size_t lines = tools().journal.size();
    tellHandle(Phase::kRelease);
    if (maya().unknowns.handle_adds_undo && tools().journal.size() > lines) {
      enqueue({{[] {}, [] {}}});
      tools().latest_undo_name = "manipulator";
    }
  }
  tools().held = Tools::kNothing;
}

void pressEscape() { currentTool().abortAction(); }
void pressEnter() { currentTool().completeAction(); }

bool typeValues(const std::vector<std::optional<double>>& values, bool absolute) {
  MDoubleArray numbers;
  MIntArray dots;
  for (const std::optional<double>& value : values) {
    const MSyntax::MArgType type = currentTool().argTypeNumericalInput(numbers.length());
    numbers.append(type == MSyntax::kDistance ? MDistance::uiToInternal(value.value_or(0))
                   : type == MSyntax::kAngle  ? MAngle(value.value_or(0), MAngle::uiUnit()).asRadians()
                                              : value.value_or(0));
    dots.append(value ? 0 : 1);
  }
  return currentTool().processNumericalInput(numbers, dots, absolute);
}

void pause(int ticks) {
  for (int k = 0; k < ticks && (tools().held == Tools::kNothing || maya().unknowns.timer_runs_in_drag); ++k)
    idle();
}

}  // namespace standin
