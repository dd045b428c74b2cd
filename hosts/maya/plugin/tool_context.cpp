#include "plugin/tool_context.h"

#include <maya/M3dView.h>
#include <maya/MDoubleArray.h>
#include <maya/MEvent.h>
#include <maya/MEventMessage.h>
#include <maya/MIntArray.h>
#include <maya/MModelMessage.h>
#include <maya/MTimerMessage.h>

#include "plugin/input.h"
#include "plugin/overlay.h"
#include "plugin/session.h"
#include "plugin/trace.h"

namespace jostle::maya {
namespace {

constexpr float kTickSeconds = 1.0F / 60;

const char* helpFor(Tool tool) {
  if (tool == Tool::kPour) {
    return "Drag over a surface to strew, pour, erase or push. Ctrl erases. B or the middle button resizes "
           "the "
           "brush. Esc cancels.";
  }
  if (tool != Tool::kPlace) {
    return "Drag a handle. Shift-drag duplicates. Ctrl+Shift, or Shift in mid-drag, passes through things. "
           "Esc cancels.";
  }
  return "Drag a prop onto a surface. Ctrl slides it, Shift or the middle button spins it, and Ctrl+Shift "
         "lifts it. Enter toggles Align. Esc cancels.";
}

ToolState& stateOf(void* context) { return static_cast<ToolContext*>(context)->state(); }

void selectionChanged(const char* word, void* context) {
  guarded([&] { trace(word); });
  stateOf(context).sceneChanged();
}

void tick(float /*elapsed*/, float /*last*/, void* context) {
  guarded([&] {
    if (stateOf(context).isHeld()) trace("tick-held");
    stateOf(context).idle();
  });
}

void traceLegacy() {
  guarded([] { trace("legacy-event"); });
}

}  // namespace

ToolContext::ToolContext()
    : view_(*this), state_(session().host, view_, session().options, session().history) {
  setTool(Tool::kMove);
}

ToolContext::~ToolContext() { deactivate(); }

void ToolContext::setTool(Tool tool) {
  constexpr std::array kTitles{"Move", "Rotate", "Scale", "Pour", "Place"};
  const char* title_word = kTitles.at(static_cast<std::size_t>(tool));
  state_.setTool(tool);
  setTitleString(MString("Jostle ") + (tool == Tool::kPour ? "Brush" : title_word));
  setImage(MString("jostle") + title_word + ".svg", kImage1);
}

void ToolContext::addCallbacks() {
  callbacks_.add(MModelMessage::addCallback(
      MModelMessage::kActiveListModified, [](void* self) { selectionChanged("selection-changed", self); },
      this));
  callbacks_.add(MEventMessage::addEventCallback(
      "UFESelectionChanged", [](void* self) { selectionChanged("ufe-selection-changed", self); }, this));
  // Maya sends no dirty messages while its evaluation manager runs, so a new time must be heard by itself.
  callbacks_.add(MEventMessage::addEventCallback(
      "timeChanged", [](void* self) { stateOf(self).sceneChanged(); }, this));
  for (const char* event : {"Undo", "Redo"})
    callbacks_.add(MEventMessage::addEventCallback(
        event, [](void* self) { stateOf(self).undone(); }, this));
  callbacks_.add(MTimerMessage::addTimerCallback(kTickSeconds, tick, this));
}

void ToolContext::toolOnSetup(MEvent& /*event*/) {
  if (session().tool != nullptr) session().tool->deactivate();
  session().tool = this;
  setHelpString(helpFor(state_.tool()));
  if (state_.tool() != Tool::kPour) setAllowPreSelectHilight();
  guarded([&] {
    addCallbacks();
    state_.activate();
  });
}

void ToolContext::toolOffCleanup() {
  deactivate();
  MPxSelectionContext::toolOffCleanup();
}

void ToolContext::deactivate() {
  callbacks_.clear();
  guarded([&] { state_.deactivate(); });
  if (session().tool == this) session().tool = nullptr;
}

void ToolContext::abortAction() {
  bool is_used = true;
  guarded([&] {
    trace("escape");
    is_used = state_.escape();
  });
  if (!is_used) MPxSelectionContext::abortAction();
}

void ToolContext::completeAction() {
  bool is_used = true;
  guarded([&] { is_used = state_.enter(); });
  if (!is_used) MPxSelectionContext::completeAction();
}

/// The values are taken to be in centimetres and radians, as the devkit's own tool takes them.
bool ToolContext::processNumericalInput(const MDoubleArray& values, const MIntArray& flags,
                                        bool is_absolute) {
  Typed typed{.absolute = is_absolute};
  for (unsigned k = 0; k < std::min(values.length(), 3U); ++k) {
    if (!ignoreEntry(flags, k)) typed.values[k] = values[k];
  }
  bool is_used = true;
  guarded([&] {
    trace("typed");
    is_used = state_.type(typed);
  });
  return is_used;
}

MSyntax::MArgType ToolContext::argTypeNumericalInput(unsigned /*index*/) const {
  const Tool tool = state_.tool();
  return tool == Tool::kMove ? MSyntax::kDistance : tool == Tool::kRotate ? MSyntax::kAngle : MSyntax::kNoArg;
}

bool ToolContext::takesPress(const MEvent& event) {
  guarded([&] {
    const Pointer pointer = pointerAt(event);
    trace(pointer.middle_button ? "middle-press" : "left-press");
    state_.press(pointer);
  });
  return state_.hasMouse();
}

bool ToolContext::takesDrag(const MEvent& event) {
  guarded([&] {
    trace("context-drag");
    if (state_.hasMouse()) state_.drag(pointerAt(event));
  });
  return state_.hasMouse();
}

bool ToolContext::takesRelease() {
  const bool had_mouse = state_.hasMouse();
  guarded([&] {
    trace("context-release");
    state_.release();
  });
  return had_mouse;
}

MStatus ToolContext::doPress(MEvent& event) {
  traceLegacy();
  return takesPress(event) ? MStatus(MS::kSuccess) : MPxSelectionContext::doPress(event);
}

MStatus ToolContext::doDrag(MEvent& event) {
  traceLegacy();
  return takesDrag(event) ? MStatus(MS::kSuccess) : MPxSelectionContext::doDrag(event);
}

MStatus ToolContext::doRelease(MEvent& event) {
  traceLegacy();
  return takesRelease() ? MStatus(MS::kSuccess) : MPxSelectionContext::doRelease(event);
}

bool ToolContext::takesMove(const MEvent& event) {
  if (state_.tool() != Tool::kPour) return false;
  guarded([&] { state_.hover(pointerAt(event)); });
  return true;
}

MStatus ToolContext::doPtrMoved(MEvent& event) {
  return takesMove(event) ? MStatus(MS::kSuccess) : MPxSelectionContext::doPtrMoved(event);
}

MStatus ToolContext::doPtrMoved(MEvent& event, MHWRender::MUIDrawManager& draw,
                                const MHWRender::MFrameContext& frame) {
  return takesMove(event) ? MStatus(MS::kSuccess) : MPxSelectionContext::doPtrMoved(event, draw, frame);
}

// Maya does not say whether it calls drawFeedback during a drag, so these two draw as well.

MStatus ToolContext::doPress(MEvent& event, MHWRender::MUIDrawManager& draw,
                             const MHWRender::MFrameContext& frame) {
  return takesPress(event) ? drawOverlay(draw) : MPxSelectionContext::doPress(event, draw, frame);
}

MStatus ToolContext::doDrag(MEvent& event, MHWRender::MUIDrawManager& draw,
                            const MHWRender::MFrameContext& frame) {
  return takesDrag(event) ? drawOverlay(draw) : MPxSelectionContext::doDrag(event, draw, frame);
}

MStatus ToolContext::doRelease(MEvent& event, MHWRender::MUIDrawManager& draw,
                               const MHWRender::MFrameContext& frame) {
  return takesRelease() ? MStatus(MS::kSuccess) : MPxSelectionContext::doRelease(event, draw, frame);
}

MStatus ToolContext::drawFeedback(MHWRender::MUIDrawManager& draw,
                                  const MHWRender::MFrameContext& /*frame*/) {
  if (state_.isHeld()) guarded([] { trace("draw-feedback"); });
  return drawOverlay(draw);
}

/// The other tools' feedback is drawn by their handle.
MStatus ToolContext::drawOverlay(MHWRender::MUIDrawManager& draw) {
  return guarded([&] {
    if (state_.feedback().disc) trace("draw-disc");
    if (state_.feedback().disc || (state_.tool() == Tool::kPlace && state_.hasMouse()))
      Overlay(state_.feedback(), M3dView::active3dView()).draw(draw);
  });
}

}  // namespace jostle::maya
