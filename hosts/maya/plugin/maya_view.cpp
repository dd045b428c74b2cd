#include "plugin/maya_view.h"

#include <maya/M3dView.h>
#include <maya/MAnimControl.h>
#include <maya/MDagMessage.h>
#include <maya/MNodeMessage.h>
#include <maya/MToolsInfo.h>

#include <utility>

#include "core/text.h"
#include "plugin/edit_command.h"
#include "plugin/flags.h"
#include "plugin/handles.h"
#include "plugin/input.h"
#include "plugin/session.h"
#include "plugin/tool_context.h"
#include "plugin/trace.h"

namespace jostle::maya {
namespace {

void leadChanged() {
  if (session().tool != nullptr) session().tool->state().sceneChanged();
}

}  // namespace

Selected MayaView::selected() { return session().host.selected(); }

std::optional<std::vector<Path>> MayaView::isolated() { return session().host.isolated(); }

void MayaView::readKeys(Tool tool, Pointer& pointer) { maya::readKeys(tool, pointer); }

bool MayaView::isPlaying() { return MAnimControl::isPlaying(); }

void MayaView::makeHandle(Tool tool, const Matrix4& frame) {
  trace("make-handle");
  MObject node;
  MStatus status;
  auto* made = static_cast<Handles*>(
      Handles::newManipulator(Handles::kTypeNames.at(static_cast<std::size_t>(tool)), node, &status));
  if (made == nullptr) throw InputError("could not make the handle: " + toString(status.errorString()));
  try {
    check(context_.addManipulator(node), "show the handle");
    made->standAt(frame);
  } catch (...) {
    context_.deleteManipulators();
    throw;
  }
  handles_ = made;
}

void MayaView::standHandle(const Matrix4& frame) {
  trace("put-back");
  handles_->standAt(frame);
}

void MayaView::deleteHandle() {
  trace("delete-handle");
  handles_ = nullptr;
  context_.deleteManipulators();
}

void MayaView::notePutBackFailed() { trace("put-back-failed"); }

Vec3 MayaView::handleValue() { return handles_->value(); }

bool MayaView::letGoOf(const Handles& handles) {
  if (!owns(handles)) return false;
  handles_ = nullptr;
  return true;
}

/// For a prim this watches its stage's shape. The module's scripts tell of changes inside the stage.
void MayaView::watch(const Path& lead) {
  lead_callbacks_.clear();
  if (lead.empty()) return;
  MDagPath path = pathNamed(lead.substr(0, lead.find(',')));
  MObject node = path.node();
  lead_callbacks_.add(MDagMessage::addWorldMatrixModifiedCallback(
      path, [](MObject&, MDagMessage::MatrixModifiedFlags&, void*) { leadChanged(); }));
  // A pivot can move while the matrix stays as it is.
  lead_callbacks_.add(MNodeMessage::addAttributeChangedCallback(
      node, [](MNodeMessage::AttributeMessage message, MPlug&, MPlug&, void*) {
        if ((message & MNodeMessage::kAttributeSet) != 0) leadChanged();
      }));
}

void MayaView::handOver(Tool tool) {
  const std::string name = literal(kToolNames.at(static_cast<std::size_t>(tool)));
  MGlobal::executePythonCommandOnIdle(
      toMaya("import jostle_maya.tools; jostle_maya.tools.hand_over(" + name + ')'));
}

void MayaView::enqueue(Edit edit) {
  auto* command = static_cast<EditCommand*>(context_._newToolCommand());
  if (command == nullptr) {
    edit.undo();
    throw InputError("could not make the undo step, so the drag was taken back");
  }
  command->adopt(std::move(edit));
  command->finalize();  // and now it is Maya's
  has_enqueued_ = true;
}

/// A chunk that is open when the artist presses Undo can cost them a step. So none is opened until this Maya
/// has been seen to add a step of its own after a handle's release.
void MayaView::openStep() {
  has_enqueued_ = false;
  chunk_is_open_ = session().handle_adds_undo;
  if (chunk_is_open_) MGlobal::executeCommand("undoInfo -openChunk -chunkName jostleEdit");
}

void MayaView::closeStep() {
  if (std::exchange(chunk_is_open_, false)) {
    MGlobal::executeCommand("undoInfo -closeChunk");
  } else if (has_enqueued_) {
    MString latest;
    MGlobal::executeCommand("undoInfo -query -undoName", latest);
    session().handle_adds_undo =
        latest.length() > 0 && toString(latest).find(kEditCommand) == std::string::npos;
    if (session().handle_adds_undo) trace("extra-undo");
  }
}

void MayaView::withProgress(const std::function<void(const Progress&)>& work) {
  ProgressBar bar;
  work(bar.listener());
}

void MayaView::redraw() { M3dView::active3dView().refresh(false, true); }

void MayaView::redrawWhenIdle() { M3dView::active3dView().scheduleRefresh(); }

void MayaView::optionsChanged() {
  savePreferences(session().options);
  MToolsInfo::setDirtyFlag(context_);
}

}  // namespace jostle::maya
