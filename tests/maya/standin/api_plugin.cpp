// Loading and unloading the plug-in, and what it registers.
#define MNoVersionString
#define MNoPluginEntry
#include <dlfcn.h>
#include <maya/MDrawRegistry.h>
#include <maya/MFnPlugin.h>

#include <algorithm>
#include <utility>

#include "standin/api.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

using namespace standin;

namespace {

/// The type whose `initialize` is running.
NodeType* new_type = nullptr;

NodeType& typeBeingMade() {
  if (new_type == nullptr) refuse("a change to a node type outside its initialize");
  return *new_type;
}

MStatus callEntry(const std::string& name) {
  const std::string space = "OpenMaya" + std::to_string(MAYA_API_VERSION / 10000 * 10000);
  const std::string symbol = "_Z" + std::to_string(name.size()) + name + "N8Autodesk4Maya" +
                             std::to_string(space.size()) + space + "7MObjectE";
  void* entry = dlsym(maya().library, symbol.c_str());
  if (entry == nullptr) refuse("a plug-in that does not export " + symbol);
  const auto plugin = std::make_shared<Entity>(std::set{MFn::kPlugin});
  return reinterpret_cast<MStatus (*)(MObject)>(entry)(wrap(plugin.get()));
}

void closeLibrary() {
  std::string names;
  for (const std::string& name : leftovers()) names += "\n  " + name;
  if (!names.empty()) refuse("a plug-in that leaves behind:" + names);
  maya().create_ui = maya().delete_ui = "";
  dlclose(std::exchange(maya().library, nullptr));
}

bool isFree(const MString& name) {
  const std::string text = textOf(name);
  return text != maya().taken_name && !maya().commands.contains(text) &&
         !maya().context_commands.contains(text) && !maya().types.contains(text);
}

}  // namespace

Words standin::leftovers() {
  const Maya& app = maya();
  Words names;
  for (const auto& one : app.listeners) names.push_back("a callback for " + one.second.event);
  for (const auto& one : app.commands) names.push_back("the command " + one.first);
  for (const auto& one : app.context_commands) names.push_back("the context command " + one.first);
  for (const auto& one : app.data_types) names.push_back("the type of data " + std::to_string(one.first));
  for (const auto& one : app.draw_overrides) names.push_back("the draw override " + one.first);
  for (const auto& [name, type] : app.types) {
    if (type->create != nullptr) names.push_back("the node type " + name);
  }
  if (app.progress_bars > 0) names.emplace_back("a progress bar");
  if (app.open_chunks > 0) names.emplace_back("an open undo chunk");
  return names;
}

MStatus standin::loadPlugin(const std::string& file) {
  if (maya().library != nullptr) refuse("a second plug-in");
  // Lazily, so that another build loads even if it names a function that this one does not.
  maya().library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (maya().library == nullptr) refuse(std::string("to load ") + dlerror());
  const MStatus status = [] {
#ifdef __SANITIZE_ADDRESS__
    const __lsan::ScopedDisabler disabler;  // The plug-in never frees its one Session, by design.
#endif
    return callEntry("initializePlugin");
  }();
  if (!status) closeLibrary();
  if (status && !maya().batch) execute(maya().create_ui);
  return status;
}

MStatus standin::unloadPlugin() {
  newScene();
  const std::string delete_ui = maya().batch ? "" : maya().delete_ui;
  if (maya().unknowns.maya_deletes_ui_first) execute(delete_ui);
  const MStatus status = callEntry("uninitializePlugin");
  if (!maya().unknowns.maya_deletes_ui_first) execute(delete_ui);
  closeLibrary();
  return status;
}

MFnPlugin::MFnPlugin(MObject& object, const char* /*vendor*/, const char* /*version*/, const char* /*api*/,
                     MStatus* status) {
  attach(*this, object, {MFn::kPlugin}, status);
}
MFnPlugin::~MFnPlugin() = default;
MFn::Type MFnPlugin::type() const { return MFn::kPlugin; }

MStatus MFnPlugin::registerCommand(const MString& name, MCreatorFunction create,
                                   MCreateSyntaxFunction syntax) {
  if (!isFree(name)) return MS::kFailure;
  maya().commands[textOf(name)] = {create, syntax != nullptr ? syntaxIn(syntax()) : Syntax{}};
  return MS::kSuccess;
}

MStatus MFnPlugin::deregisterCommand(const MString& name) {
  return statusOf(maya().commands.erase(textOf(name)) > 0);
}

MStatus MFnPlugin::registerContextCommand(const MString& name, MCreatorFunction create,
                                          const MString& tool_name, MCreatorFunction create_tool,
                                          MCreateSyntaxFunction tool_syntax) {
  if (!isFree(name) || !registerCommand(tool_name, create_tool, tool_syntax)) return MS::kFailure;
  maya().context_commands[textOf(name)] = {create, textOf(tool_name)};
  return MS::kSuccess;
}

MStatus MFnPlugin::deregisterContextCommand(const MString& name, const MString& tool_name) {
  return statusOf(maya().context_commands.erase(textOf(name)) > 0 && deregisterCommand(tool_name));
}

MStatus MFnPlugin::registerNode(const MString& name, const MTypeId& id, MCreatorFunction create,
                                MInitializeFunction initialize, MPxNode::Type kind,
                                const MString* classification) {
  const auto has_id = [&](const auto& one) { return one.second->id == id.id(); };
  if (!isFree(name) || std::any_of(maya().types.begin(), maya().types.end(), has_id)) return MS::kFailure;
  NodeType made{textOf(name), {MFn::kPluginDependNode}};
  if (kind == MPxNode::kLocatorNode) {
    made = dagType(made.name, {MFn::kShape, MFn::kLocator, MFn::kPluginLocatorNode});
  } else if (kind == MPxNode::kManipContainer) {
    made = transformType(made.name, {MFn::kManipulator3D, MFn::kManipContainer, MFn::kPluginManipContainer});
  } else if (kind != MPxNode::kDependNode) {
    refuse("the kind of node that " + made.name + " is");
  }
  made.id = id.id();
  made.create = create;
  made.classification = classification != nullptr ? textOf(*classification) : "";
  new_type = &made;
  const MStatus status = initialize();
  new_type = nullptr;
  if (status) maya().types[textOf(name)] = std::make_shared<NodeType>(std::move(made));
  return status;
}

MStatus MFnPlugin::deregisterNode(const MTypeId& id) {
  for (const auto& one : maya().nodes) {
    if (one->alive && one->type->id == id.id())
      refuse("to deregister the type of " + one->name + ", which is alive");
  }
  return statusOf(std::erase_if(maya().types, [&](const auto& one) { return one.second->id == id.id(); }) >
                  0);
}

MStatus MFnPlugin::registerUI(const MString& create, const MString& remove, const MString& /*batch_create*/,
                              const MString& /*batch_remove*/) {
  maya().create_ui = textOf(create);
  maya().delete_ui = textOf(remove);
  return MS::kSuccess;
}

MStatus MPxNode::addAttribute(const MObject& attribute) {
  auto& added = as<Attribute>(attribute);
  return statusOf(typeBeingMade().add(std::static_pointer_cast<Attribute>(added.shared_from_this())));
}

MStatus MPxNode::attributeAffects(const MObject& input, const MObject& output) {
  for (const MObject& one : {input, output}) {
    if (typeBeingMade().find(as<Attribute>(one).name) != entityOf(one)) return MS::kInvalidParameter;
  }
  as<Attribute>(input).affects.push_back(&as<Attribute>(output));
  as<Attribute>(output).is_output = true;
  return MS::kSuccess;
}

/// In batch mode there is no viewport to register with.
MStatus MHWRender::MDrawRegistry::registerDrawOverrideCreator(const MString& classification,
                                                              const MString& /*id*/,
                                                              DrawOverrideCreator create) {
  return statusOf(!maya().batch && maya().draw_overrides.emplace(textOf(classification), create).second);
}

MStatus MHWRender::MDrawRegistry::deregisterDrawOverrideCreator(const MString& classification,
                                                                const MString& /*id*/) {
  return statusOf(maya().draw_overrides.erase(textOf(classification)) > 0);
}
