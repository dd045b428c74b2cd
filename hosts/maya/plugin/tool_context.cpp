#include "plugin/tool_context.h"

#include <maya/M3dView.h>
#include <maya/MAnimControl.h>
#include <maya/MEvent.h>
#include <maya/MEventMessage.h>
#include <maya/MModelMessage.h>
#include <maya/MPoint.h>
#include <maya/MTimerMessage.h>

#include <utility>

#include "core/algebra.h"
#include "core/text.h"
#include "plugin/commands.h"
#include "plugin/handles.h"
#include "plugin/session.h"

namespace jostle::maya {
namespace {

constexpr float kTickSeconds = 1.0F / 60;
constexpr int kTicksBetweenLooks = 15;

/// A handle's events carry no keys.
bool isShiftHeld() {
  int keys = 0;
  MGlobal::executeCommand("getModifiers", keys);
  return (keys & 1) != 0;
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
  constexpr std::array kTitles{"Move", "Rotate", "Scale", "Pour"};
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
  setHelpString(tool_ == Tool::kPour ? "Drag over a surface to pour the selected props. Esc cancels."
                                     : "Drag a handle. Hold Shift to pass through things. Esc cancels.");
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
  pressed_ = false;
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
  if (tool_ == Tool::kPour) return;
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
  std::optional<Wish> wish = reader_->read(handles_->value());
  if (!wish) return false;
  wish->through = isShiftHeld();
  if (!gesture_->play(*wish)) return false;
  if (session().options.show_contacts) handles_->showContacts(gesture_->result().contacts);
  if (const std::string& refusal = gesture_->refusal(); !refusal.empty() && refusal != refusal_shown_) {
    session().host.warn(refusal_shown_ = refusal);
  }
  return true;
}

void ToolContext::drag() {
  exclusively([&] { follow(); });
}

void ToolContext::release() {
  exclusively([&] {
    if (!gesture_) return;
    follow();  // the value may have been an event behind
    ProgressBar bar;
    enqueue(gesture_->finish(bar.listener()));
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
  if (handles_ != nullptr) handles_->showContacts({});
  if (!pourer_) return;
  Edit poured = std::move(pourer_->edit());
  pourer_.reset();
  poured.undo();
}

void ToolContext::abortAction() {
  if (!gesture_ && !pourer_) {
    pressed_ = false;
    MPxSelectionContext::abortAction();
    return;
  }
  exclusively([&] {
    cancel();
    redraw();
  });
}

void ToolContext::dab(const MEvent& event) {
  if (!pourer_) return;
  short x = 0, y = 0;
  MPoint near_point, far_point;
  event.getPosition(x, y);
  check(M3dView::active3dView().viewToWorld(x, y, near_point, far_point), "find what is under the cursor");
  const Vec3 ray = toVec3(far_point - near_point);
  if (pourer_->dab(toVec3(near_point), ray, length(ray)) > 0) redraw();
}

MStatus ToolContext::beginStroke(const MEvent& event) {
  return exclusively([&] {
    cancel();
    MayaHost& host = session().host;
    pourer_.emplace(host, host.named({}), session().options, host.isolated());
    dab(event);
  });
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

// The brush takes the mouse for itself. The other tools leave it to Maya's selecting.

MStatus ToolContext::doPress(MEvent& event) {
  return tool_ == Tool::kPour ? beginStroke(event) : MPxSelectionContext::doPress(event);
}

MStatus ToolContext::doDrag(MEvent& event) {
  return tool_ == Tool::kPour ? exclusively([&] { dab(event); }) : MPxSelectionContext::doDrag(event);
}

MStatus ToolContext::doRelease(MEvent& event) {
  return tool_ == Tool::kPour ? endStroke() : MPxSelectionContext::doRelease(event);
}

MStatus ToolContext::doPress(MEvent& event, MHWRender::MUIDrawManager& draw,
                             const MHWRender::MFrameContext& frame) {
  return tool_ == Tool::kPour ? doPress(event) : MPxSelectionContext::doPress(event, draw, frame);
}

MStatus ToolContext::doDrag(MEvent& event, MHWRender::MUIDrawManager& draw,
                            const MHWRender::MFrameContext& frame) {
  return tool_ == Tool::kPour ? doDrag(event) : MPxSelectionContext::doDrag(event, draw, frame);
}

MStatus ToolContext::doRelease(MEvent& event, MHWRender::MUIDrawManager& draw,
                               const MHWRender::MFrameContext& frame) {
  return tool_ == Tool::kPour ? doRelease(event) : MPxSelectionContext::doRelease(event, draw, frame);
}

}  // namespace jostle::maya
