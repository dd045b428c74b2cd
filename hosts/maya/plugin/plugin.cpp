// The entry points. MFnPlugin.h defines symbols, so no other file may include it.
#include <maya/MDrawRegistry.h>
#include <maya/MFnPlugin.h>
#include <maya/MSceneMessage.h>

#include "plugin/bake.h"
#include "plugin/edit_command.h"
#include "plugin/fish_node.h"
#include "plugin/flags.h"
#include "plugin/handles.h"
#include "plugin/labels.h"
#include "plugin/look_command.h"
#include "plugin/school_keys.h"
#include "plugin/school_layout.h"
#include "plugin/school_queries.h"
#include "plugin/school_saving.h"
#include "plugin/school_species.h"
#include "plugin/session.h"
#include "plugin/shared_data.h"
#include "plugin/spray_node.h"
#include "plugin/tool_context.h"
#include "plugin/trace.h"

namespace jostle::maya {
namespace {

/// What takes back each registration, in the order that they were made.
std::vector<std::function<MStatus(MFnPlugin&)>>& registered() {
  static std::vector<std::function<MStatus(MFnPlugin&)>> steps;
  return steps;
}

void addNode(MFnPlugin& plugin, const char* name, unsigned id, MCreatorFunction create,
             MInitializeFunction initialize, MPxNode::Type type = MPxNode::kDependNode,
             const MString* classification = nullptr) {
  check(plugin.registerNode(name, MTypeId(id), create, initialize, type, classification),
        std::string("register ") + name);
  registered().emplace_back([id](MFnPlugin& from) { return from.deregisterNode(MTypeId(id)); });
}

void addCommand(MFnPlugin& plugin, const CommandSpec& spec) {
  check(plugin.registerCommand(spec.name, spec.create, spec.syntax), std::string("register ") + spec.name);
  registered().emplace_back([spec](MFnPlugin& from) { return from.deregisterCommand(spec.name); });
}

template <Tool kTool>
void addHandles(MFnPlugin& plugin) {
  constexpr auto kIndex = static_cast<unsigned>(kTool);
  addNode(
      plugin, Handles::kTypeNames[kIndex], kFirstHandleId + kIndex,
      []() -> void* { return new Handles(kTool); }, MPxManipContainer::initialize, MPxNode::kManipContainer);
}

void addLabels(MFnPlugin& plugin) {
  using MHWRender::MDrawRegistry;
  const MString classification(LabelsNode::kClassification);
  addNode(plugin, LabelsNode::kName, kLabelsId, LabelsNode::create, LabelsNode::initialize,
          MPxNode::kLocatorNode, &classification);
  // With no viewport this may fail, and nothing is lost.
  if (!MDrawRegistry::registerDrawOverrideCreator(classification, "jostle", LabelsNode::createDrawing))
    return;
  registered().emplace_back([](MFnPlugin& /*from*/) {
    return MDrawRegistry::deregisterDrawOverrideCreator(LabelsNode::kClassification, "jostle");
  });
}

void forgetScene(void* /*data*/) {
  guarded([] {
    interruptAnyStroke();
    session().host.meshes().clear();
    session().history.clear();
  });
}

/// Maya does not unload a plug-in when it quits, so this is called then too.
void stop(void* /*data*/) {
  guarded([] {
    if (session().tool != nullptr) session().tool->deactivate();
    for (SchoolNode* school : session().schools) school->release();
    session().host.meshes().clear();
  });
}

void load(MFnPlugin& plugin) {
  session().options = loadPreferences();
  check(plugin.registerData(SharedData::kName, MTypeId(kSharedDataId), SharedData::create),
        std::string("register ") + SharedData::kName);
  registered().emplace_back([](MFnPlugin& from) { return from.deregisterData(MTypeId(kSharedDataId)); });
  addNode(plugin, SchoolNode::kName, kSchoolId, SchoolNode::create, SchoolNode::initialize);
  addNode(plugin, FishNode::kName, kFishId, FishNode::create, FishNode::initialize);
  addNode(plugin, SprayNode::kName, kSprayId, SprayNode::create, SprayNode::initialize);
  addLabels(plugin);
  addHandles<Tool::kMove>(plugin);
  addHandles<Tool::kRotate>(plugin);
  addHandles<Tool::kScale>(plugin);
  for (const CommandSpec& spec : placingCommands()) addCommand(plugin, spec);
  for (const CommandSpec& spec : dressingCommands()) addCommand(plugin, spec);
  addCommand(plugin, keysCommand());
  addCommand(plugin, layoutCommand());
  addCommand(plugin, bakeCommand());
  addCommand(plugin, bakeSprayCommand());
  addCommand(plugin, lookCommand());
  addCommand(plugin, splashesCommand());
  addCommand(plugin, missesCommand());
  addCommand(plugin, whereCommand());
  addCommand(plugin, speciesCommand());
  addCommand(plugin, saveSettingsCommand());
  addCommand(plugin, traceCommand());
  check(plugin.registerContextCommand(ContextCommand::kName, ContextCommand::create, kEditCommand,
                                      EditCommand::create, EditCommand::newSyntax),
        "register the tools");
  registered().emplace_back(
      [](MFnPlugin& from) { return from.deregisterContextCommand(ContextCommand::kName, kEditCommand); });

  Callbacks& callbacks = session().callbacks;
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kBeforeNew, forgetScene));
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kBeforeOpen, forgetScene));
  callbacks.add(MSceneMessage::addCallback(MSceneMessage::kMayaExiting, stop));
  watchSchools(callbacks);
  check(plugin.registerUI(MString("jostleCreateUI"), MString("jostleDeleteUI")), "register the menu");
}

/// It goes on past a failure, so that as little as possible is left behind.
MStatus unload(MFnPlugin& plugin) {
  session().callbacks.clear();
  stop(nullptr);
  session().is_tracing = false;
  session().trace = {};
  MStatus result = MS::kSuccess;
  for (; !registered().empty(); registered().pop_back()) {
    if (const MStatus status = registered().back()(plugin); !status) result = status;
  }
  return result;
}

}  // namespace

/// Never destroyed: when Maya quits, its own libraries may be gone before ours is. Unloading empties it.
Session& session() {
  static auto* const only = new Session;
  return *only;
}

}  // namespace jostle::maya

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is Maya's
MStatus initializePlugin(MObject obj) {
  MFnPlugin plugin(obj, "Jostle", JOSTLE_VERSION, "Any");
  const MStatus status = jostle::maya::guarded([&] { jostle::maya::load(plugin); });
  if (!status) jostle::maya::unload(plugin);
  return status;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is Maya's
MStatus uninitializePlugin(MObject obj) {
  MFnPlugin plugin(obj);
  // The tools must go before their command does, and Maya does not say when it calls this itself.
  if (MGlobal::mayaState() == MGlobal::kInteractive) MGlobal::executeCommand("jostleDeleteUI");
  return jostle::maya::unload(plugin);
}
