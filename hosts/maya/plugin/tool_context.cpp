#include "plugin/tool_context.h"

#include <maya/M3dView.h>
#include <maya/MAnimControl.h>
#include <maya/MEvent.h>
#include <maya/MEventMessage.h>
#include <maya/MModelMessage.h>
#include <maya/MTimerMessage.h>
#include <maya/MToolsInfo.h>

#include <utility>

#include "core/algebra.h"
#include "core/text.h"
#include "plugin/commands.h"
#include "plugin/flags.h"
#include "plugin/handles.h"
#include "plugin/input.h"
#include "plugin/session.h"

namespace jostle::maya {
namespace {

constexpr float kTickSeconds = 1.0F / 60;
constexpr int kTicksBetweenLooks = 15;

const char* helpFor(Tool tool) {
  if (tool == Tool::kPour) return "Drag over a surface to pour the selected props. Esc cancels.";
  if (tool != Tool::kPlace) return "Drag a handle. Hold Shift to pass through things. Esc cancels.";
  return "Drag a prop onto a surface. Ctrl slides it, Shift or the middle button spins it, and Ctrl+Shift "
         "lifts "
         "it. Enter toggles Align. Esc cancels.";
}

void redraw() { M3dView::active3dView().refresh(false, true); }

Matrix4 leadFrame(std::span<const Path> selection, Tool tool) {
  Options own;
  own.object_axes = true;
  return handleFrame(session().host, selection.last(1), tool, own);
}

}  // namespace

ToolContext::ToolContext() { setTool(Tool::kMove); }

ToolContext::~ToolContext() { deactivate(); }

void ToolContext::setTool(Tool tool) {
  constexpr std::array kTitles{"Move", "Rotate", "Scale", "Pour", "Place"};
  const char* title_word = kTitles.at(static_cast<std::size_t>(tool));
  tool_ = tool;
  stale_ = true;
  setTitleString(MString("Jostle ") + title_word);
  setImage(MString("jostle") + title_word + ".svg", kImage1);
}

template <class Work>
MStatus ToolContext::exclusively(const Work& work) {
  if (busy_) return MS::kSuccess;
  busy_ = true;
  const MStatus status = guarded(work);
  if (!status) guarded([&] { cancel(); });
  busy_ = false;
  return status;
}

void ToolContext::toolOnSetup(MEvent& /*event*/) {
  if (session().tool != nullptr) session().tool->deactivate();
  session().tool = this;
  setHelpString(helpFor(tool_));
  exclusively([&] {
    // These come in the middle of other commands, so they only set a flag.
    const auto changed = [](void* self) { static_cast<ToolContext*>(self)->invalidate(); };
    callbacks_.add(MModelMessage::addCallback(MModelMessage::kActiveListModified, changed, this));
    callbacks_.add(MEventMessage::addEventCallback("UFESelectionChanged", changed, this));
    callbacks_.add(MTimerMessage::addTimerCallback(
        kTickSeconds, [](float, float, void* self) { static_cast<ToolContext*>(self)->tick(); }, this));
    if (!isFileBusy()) rebuild();
  });
}

void ToolContext::toolOffCleanup() {
  deactivate();
  deleteManipulators();
  MPxSelectionContext::toolOffCleanup();
}

void ToolContext::deactivate() {
  callbacks_.clear();
  guarded([&] { cancel(); });
  handles_ = nullptr;
  pressed_ = has_mouse_ = false;
  stale_ = true;
  if (session().tool == this) session().tool = nullptr;
}

void ToolContext::forget(const Handles& handles) {
  if (!owns(handles)) return;
  handles_ = nullptr;
  pressed_ = false;
  stale_ = true;
}

void ToolContext::rebuild() {
  cancel();
  handles_ = nullptr;
  deleteManipulators();
  stale_ = false;
  selection_.clear();
  if (tool_ == Tool::kPour || tool_ == Tool::kPlace) return;
  MayaHost& host = session().host;
  const Selected selected = host.selected();
  if (selected.has_components) {
    const std::string name = literal(kToolNames.at(static_cast<std::size_t>(tool_)));
    MGlobal::executePythonCommandOnIdle(
        toMaya("import jostle_maya.tools; jostle_maya.tools.hand_over(" + name + ')'));
    return;
  }
  if (selected.paths.empty()) return;
  frame_ = handleFrame(host, selected.paths, tool_, session().options);
  lead_frame_ = leadFrame(selected.paths, tool_);
  selection_ = selected.paths;

  MObject node;
  MStatus status;
  MPxManipContainer* made =
      Handles::newManipulator(Handles::kTypeNames.at(static_cast<std::size_t>(tool_)), node, &status);
  if (made == nullptr) throw InputError("could not make the handle: " + toString(status.errorString()));
  check(addManipulator(node), "show the handle");
  handles_ = static_cast<Handles*>(made);
  const Path& lead = selection_.back();
  handles_->standAt(frame_, nodeNamed(lead.substr(0, lead.find(','))));
}

/// While the button is down, this reads a handle whose value came late, and goes on with an unfinished solve.
/// While it is up, this replaces the handle, which cannot be done inside the handle's own event.
void ToolContext::tick() {
  if (isFileBusy()) return;
  exclusively([&] {
    if (placer_) {
      followPointer();
      return;
    }
    if (pressed_) {
      if (follow()) redraw();
      return;
    }
    if (!stale_ && handles_ != nullptr && ++ticks_ % kTicksBetweenLooks == 0 && !MAnimControl::isPlaying()) {
      try {
        stale_ = session().host.selected().paths != selection_ || leadFrame(selection_, tool_) != lead_frame_;
      } catch (const InputError&) {
        stale_ = true;  // rebuilding says why, once
      }
    }
    if (!stale_ || pourer_) return;
    rebuild();
    M3dView::active3dView().scheduleRefresh();
  });
}

void ToolContext::press() {
  exclusively([&] {
    pressed_ = true;
    if (std::exchange(stale_, true))
      return;  // a handle's values count from where it was made, so it serves once
    MayaHost& host = session().host;
    const Options& options = session().options;
    refusal_shown_.clear();
    reader_.emplace(tool_, frame_, handles_->value(), options.confine);
    gesture_.emplace(host, selection_, tool_, options, column(frame_, 3), host.isolated());
  });
}

bool ToolContext::follow() {
  if (!gesture_ || handles_ == nullptr) return false;
  readKeys(pointer_);
  std::optional<Wish> wish = reader_->read(handles_->value(), pointer_.snapping);
  if (!wish) return false;
  wish->through = pointer_.shift;
  if (!gesture_->play(*wish)) return false;
  show(*gesture_);
  return true;
}

void ToolContext::show(Gesture& gesture) {
  feedback_ = gesture.feedback();
  if (const std::string& refusal = gesture.refusal(); !refusal.empty() && refusal != refusal_shown_) {
    session().host.warn(refusal_shown_ = refusal);
  }
}

void ToolContext::drag() {
  exclusively([&] { follow(); });
}

void ToolContext::release() {
  exclusively([&] {
    if (!gesture_) return;
    follow();  // the value may have been an event behind
    ProgressBar bar;
    Edit edit = gesture_->finish(bar.listener());
    if (!edit.empty()) session().history.noteMove(gesture_->stride());
    enqueue(std::move(edit));
    cancel();
  });
  pressed_ = false;
}

void ToolContext::enqueue(Edit edit) {
  if (edit.empty()) return;
  auto* command = static_cast<EditCommand*>(newToolCommand());
  if (command == nullptr) {
    edit.undo();
    throw InputError("could not make the undo step, so the gesture was taken back");
  }
  command->adopt(std::move(edit));
  command->finalize();  // and now it is Maya's
}

/// Takes back whatever has not been enqueued.
void ToolContext::cancel() {
  gesture_.reset();
  placer_.reset();
  feedback_ = {};
  if (!pourer_) return;
  Edit poured = std::move(pourer_->edit());
  pourer_.reset();
  poured.undo();
}

void ToolContext::abortAction() {
  if (!gesture_ && !pourer_ && !placer_) {
    pressed_ = false;
    if (tool_ == Tool::kPlace && !has_mouse_ && session().options.stamp)
      toggle(session().options.stamp, "Stamp");
    MPxSelectionContext::abortAction();
    return;
  }
  exclusively([&] {
    cancel();
    redraw();
  });
}

void ToolContext::completeAction() {
  if (tool_ == Tool::kPlace) {
    toggle(session().options.align, "Align");
  } else {
    MPxSelectionContext::completeAction();
  }
}

void ToolContext::toggle(bool& option, const char* label) {
  guarded([&] {
    option = !option;
    savePreferences(session().options);
    MToolsInfo::setDirtyFlag(*this);
    session().host.inform(std::string(label) + (option ? " is on" : " is off"));
  });
}

void ToolContext::dab(const MEvent& event) {
  if (!pourer_) return;
  const Ray ray = pointerAt(event).ray;
  if (pourer_->dab(ray.origin, ray.direction, length(ray.direction)) > 0) redraw();
}

MStatus ToolContext::endStroke() {
  return exclusively([&] {
    if (!pourer_) return;
    session().options.scatter.seed = pourer_->nextSeed() % 1'000'000'000;
    Edit poured = std::move(pourer_->edit());
    pourer_.reset();
    enqueue(std::move(poured));
  });
}

void ToolContext::followPointer() {
  if (!placer_) return;
  readKeys(pointer_);
  if (!placer_->drag(pointer_)) return;
  show(*placer_->gesture());
  redraw();
}

MStatus ToolContext::endPlacing() {
  return exclusively([&] {
    if (!placer_) return;
    ProgressBar bar;
    enqueue(placer_->release(session().history, bar.listener()));
    cancel();
    redraw();
  });
}

/// The brush takes every press, and the Place tool those that meet a prop. The rest are for Maya's selecting.
bool ToolContext::takesPress(const MEvent& event) {
  has_mouse_ = tool_ == Tool::kPour || tool_ == Tool::kPlace;
  if (!has_mouse_) return false;
  exclusively([&] {
    cancel();
    MayaHost& host = session().host;
    if (tool_ == Tool::kPour) {
      pourer_.emplace(host, host.named({}), session().options, host.isolated());
      dab(event);
      return;
    }
    Selected selected = host.selected();
    pointer_ = pointerAt(event);
    refusal_shown_.clear();
    if (!selected.has_components)
      placer_.emplace(host, std::move(selected.paths), session().options, pointer_, host.isolated());
    has_mouse_ = placer_ && placer_->hasProp();
    if (!has_mouse_) placer_.reset();
    if (!has_mouse_ || placer_->gesture() == nullptr) return;
    show(*placer_->gesture());
    redraw();
  });
  return has_mouse_;
}

MStatus ToolContext::doPress(MEvent& event) {
  return takesPress(event) ? MStatus(MS::kSuccess) : MPxSelectionContext::doPress(event);
}

MStatus ToolContext::doDrag(MEvent& event) {
  if (!has_mouse_) return MPxSelectionContext::doDrag(event);
  return exclusively([&] {
    dab(event);
    pointer_ = pointerAt(event);
    followPointer();
  });
}

MStatus ToolContext::doRelease(MEvent& event) {
  if (!std::exchange(has_mouse_, false)) return MPxSelectionContext::doRelease(event);
  return tool_ == Tool::kPour ? endStroke() : endPlacing();
}

MStatus ToolContext::doPress(MEvent& event, MHWRender::MUIDrawManager& draw,
                             const MHWRender::MFrameContext& frame) {
  return takesPress(event) ? drawFeedback(draw, frame) : MPxSelectionContext::doPress(event, draw, frame);
}

MStatus ToolContext::doDrag(MEvent& event, MHWRender::MUIDrawManager& draw,
                            const MHWRender::MFrameContext& frame) {
  if (!has_mouse_) return MPxSelectionContext::doDrag(event, draw, frame);
  const MStatus status = doDrag(event);
  drawFeedback(draw, frame);  // Maya does not say whether it calls this itself during a drag
  return status;
}

MStatus ToolContext::doRelease(MEvent& event, MHWRender::MUIDrawManager& draw,
                               const MHWRender::MFrameContext& frame) {
  return has_mouse_ ? doRelease(event) : MPxSelectionContext::doRelease(event, draw, frame);
}

/// The other tools' feedback is drawn by their handle.
MStatus ToolContext::drawFeedback(MHWRender::MUIDrawManager& draw,
                                  const MHWRender::MFrameContext& /*frame*/) {
  return guarded([&] {
    if (placer_) Overlay(feedback_, M3dView::active3dView()).draw(draw);
  });
}

}  // namespace jostle::maya
