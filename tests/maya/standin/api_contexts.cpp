// Contexts, the command that makes them, and their tool commands.
#include <maya/MArgParser.h>
#include <maya/MIntArray.h>
#include <maya/MPxSelectionContext.h>
#include <maya/MPxToolCommand.h>
#include <maya/MToolsInfo.h>

#include <utility>

#include "standin/api.h"
#include "standin/tools.h"

using namespace standin;
using MHWRender::MFrameContext;
using MHWRender::MUIDrawManager;

namespace {

constexpr const char* kContextCommand = "jostleContext";

/// The call of the context command that is running.
struct ContextCall {
  Syntax syntax;
  std::vector<Word> words;
  Context* context = nullptr;
};

/// A context may call Maya from its constructor, before it is in the list.
Context& contextOf(const MPxContext& tool) {
  for (auto& one : tools().contexts) {
    if (one.second.tool.get() == &tool) return one.second;
  }
  return *maya().part<ContextCall>().context;
}

MStatus leftToMaya() {
  ++tools().selecting_events;
  return MS::kSuccess;
}

void switchTo(Context* next) {
  tools().held = Tools::kNothing;  // the rest of a drag goes to no tool
  if (tools().current != nullptr) tools().current->tool->toolOffCleanup();
  if (shownHandle() != nullptr) refuse("a tool that leaves its handle behind");
  tools().current = next;
  if (next != nullptr) next->tool->toolOnSetup(opaque<MEvent>());
}

void makeContext(const std::string& name) {
  if (tools().contexts.contains(name)) throw MelError("There is already a context called " + name);
  Context& made = *(maya().part<ContextCall>().context = &tools().contexts[name]);
  made.command.reset(static_cast<MPxContextCommand*>(maya().context_commands.at(kContextCommand).create()));
  made.tool.reset(made.command->makeObj());
  maya().mel["jostleDeleteUI"] = [](Line& /*line*/) {  // as the module's script does
    switchTo(nullptr);
    tools().contexts.clear();
    return Words{};
  };
}

const Mel kContext(kContextCommand, [](Line& line) {
  ContextCall& call = maya().part<ContextCall>();
  call = {syntaxOf(maya().context_commands.at(kContextCommand)), std::exchange(line.words, {})};
  MStatus status;
  const MArgParser parser(wrap(call.syntax), wrap(call.words), &status);
  if (!status) throw MelError(maya().errors.back());
  const std::string name = call.words.back().text;
  maya().result.clear();
  if (!parser.isEdit() && !parser.isQuery()) {
    makeContext(name);
    return Words{name};
  }
  MPxContextCommand& command = *tools().contexts.at(name).command;
  if (!(parser.isEdit() ? command.doEditFlags() : command.doQueryFlags()))
    throw MelError(maya().errors.back());
  return maya().result;
});

const Mel kSetToolTo("setToolTo", [](Line& line) {
  const std::string name = line.objects().at(0);
  switchTo(name.ends_with("SuperContext") ? nullptr : &tools().contexts.at(name));
  return Words{};
});

MStatus answer(const std::string& word) {
  maya().result = {word};
  return MS::kSuccess;
}

}  // namespace

MArgParser MPxContextCommand::parser(MStatus* status) const {
  ContextCall& call = maya().part<ContextCall>();
  return {wrap(call.syntax), wrap(call.words), status};
}
MStatus MPxContextCommand::setResult(bool result) { return answer(result ? "1" : "0"); }
MStatus MPxContextCommand::setResult(int result) { return answer(std::to_string(result)); }
MStatus MPxContextCommand::setResult(double result) { return answer(toWord(result)); }
MStatus MPxContextCommand::setResult(const MString& result) { return answer(textOf(result)); }

MPxContext::MPxContext() : data(nullptr), fImageIndex(0), cursor(nullptr) {}
MPxContext::~MPxContext() = default;
void MPxContext::toolOffCleanup() {}
void MPxContext::completeAction() {}
bool MPxContext::ignoreEntry(const MIntArray& flags, unsigned entry) { return flags[entry] != 0; }
MStatus MPxContext::setHelpString(const MString& text) {
  contextOf(*this).help = textOf(text);
  return MS::kSuccess;
}
MStatus MPxContext::setTitleString(const MString& text) {
  contextOf(*this).title = textOf(text);
  return MS::kSuccess;
}
void MToolsInfo::setDirtyFlag(const MPxContext& context) { ++contextOf(context).times_dirtied; }

MPxSelectionContext::MPxSelectionContext() = default;
MPxSelectionContext::~MPxSelectionContext() = default;
void MPxSelectionContext::abortAction() { ++tools().aborts; }
MStatus MPxSelectionContext::doPress(MEvent& /*event*/) { return leftToMaya(); }
MStatus MPxSelectionContext::doDrag(MEvent& /*event*/) { return leftToMaya(); }
MStatus MPxSelectionContext::doRelease(MEvent& /*event*/) { return leftToMaya(); }
MStatus MPxSelectionContext::doPress(MEvent&, MUIDrawManager&, const MFrameContext&) { return leftToMaya(); }
MStatus MPxSelectionContext::doDrag(MEvent&, MUIDrawManager&, const MFrameContext&) { return leftToMaya(); }
MStatus MPxSelectionContext::doRelease(MEvent&, MUIDrawManager&, const MFrameContext&) {
  return leftToMaya();
}

MStatus MPxSelectionContext::setImage(const MString& file, ImageIndex /*index*/) {
  contextOf(*this).image = textOf(file);
  return MS::kSuccess;
}

MStatus MPxSelectionContext::setAllowPreSelectHilight() {
  contextOf(*this).highlights = true;
  return MS::kSuccess;
}

MStatus MPxSelectionContext::addManipulator(const MObject& manipulator) {
  std::optional<Handle>& handle = tools().handle;
  if (tools().current != &contextOf(*this)) refuse("a handle for a tool that is not the current one");
  if (!handle || handle->container != entityOf(manipulator)) return MS::kFailure;
  handle->is_shown = true;
  return MS::kSuccess;
}

MStatus MPxSelectionContext::deleteManipulators() {
  if (tools().current == &contextOf(*this)) deleteHandle();
  return MS::kSuccess;
}

MPxToolCommand* MPxSelectionContext::newToolCommand() {
  Command& command = maya().commands.at(maya().context_commands.at(kContextCommand).tool_command);
  auto* made = static_cast<MPxToolCommand*>(command.create());
  made->instance = &command;
  return made;
}

/// The first argument stands where the command's name would.
MStatus MPxToolCommand::doFinalize(MArgList& line) {
  if (!isUndoable()) refuse("a tool command that cannot be undone");
  const std::shared_ptr<MPxToolCommand> owned(this);
  enqueue({{[=] { owned->undoIt(); }, [=] { owned->redoIt(); }}});
  tools().journal.push_back(textOf(line.asString(0)));
  tools().latest_undo_name = textOf(commandString());
  return MS::kSuccess;
}

MStatus MEvent::getPosition(short& x, short& y) const {
  x = tools().x;
  y = tools().y;
  return MS::kSuccess;
}
MEvent::MouseButtonType MEvent::mouseButton(MStatus* status) const { return ok(status, tools().button); }
