#include "plugin/maya_host.h"

#include <maya/MAnimControl.h>
#include <maya/MAnimUtil.h>
#include <maya/MDistance.h>
#include <maya/MFnDagNode.h>
#include <maya/MFnSet.h>
#include <maya/MItDag.h>
#include <maya/MSelectionList.h>

#include "core/paths.h"
#include "core/text.h"
#include "plugin/script.h"
#include "plugin/shapes.h"
#include "plugin/support.h"
#include "plugin/transform.h"

namespace jostle::maya {
namespace {

std::unique_ptr<Undoable> runOn(std::string command, std::span<const Path> paths) {
  auto script = std::make_unique<Script>(false);
  script->run(withPaths(std::move(command), paths));
  return script;
}

std::string askPython(const std::string& arguments) {
  MString reply;
  const std::string source =
      "__import__('importlib').import_module('jostle_maya.usd').call(" + arguments + ')';
  check(MGlobal::executePythonCommand(toMaya(source), reply), "reach the USD stage");
  return toString(reply);
}

/// Without one, neither Python nor USD is touched.
bool hasStage() {
  constexpr const char* kType = "mayaUsdProxyShapeBase";
  int loaded = 0;
  MGlobal::executeCommand("pluginInfo -query -loaded mayaUsdPlugin", loaded);
  MStringArray stages;
  if (loaded != 0) MGlobal::executeCommand(MString("ls -type ") + kType, stages);
  return stages.length() > 0;
}

Selected transformsIn(const MSelectionList& list) {
  Selected found;
  for (unsigned k = 0; k < list.length(); ++k) {
    MDagPath path;
    MObject component;
    if (!list.getDagPath(k, path, component)) continue;
    found.has_components = found.has_components || !component.isNull();
    found.paths.push_back(toString(transformOf(path).fullPathName()));
  }
  return found;
}

MDagPath dagPathOf(const Path& path) { return pathNamed(nodeOf(path)); }

std::vector<Path> membersOf(const std::string& set) {
  const MObject node = nodeNamed(set);
  if (!node.hasFn(MFn::kSet)) throw InputError('"' + set + "\" is not a set");
  MSelectionList members;
  check(MFnSet(node).getMembers(members, true), "read the set \"" + set + '"');
  return transformsIn(members).paths;
}

}  // namespace

MayaHost::MayaHost() : usd_(askPython, meshes_) {}

Vec3 MayaHost::up() const { return toVec3(MGlobal::upAxis()); }

void MayaHost::warn(const std::string& message) { MGlobal::displayWarning(toMaya("Jostle: " + message)); }

void MayaHost::inform(const std::string& message) { MGlobal::displayInfo(toMaya("Jostle: " + message)); }

LengthUnit MayaHost::lengthUnit() const {
  constexpr std::array kNames{"", "in", "ft", "yd", "mi", "mm", "cm", "km", "m"};  // by MDistance::Unit
  return {MDistance::uiToInternal(1), kNames.at(static_cast<std::size_t>(MDistance::uiUnit()))};
}

std::vector<Shape> MayaHost::shapes() {
  std::vector<Shape> shapes = hasStage() ? usd_.shapes() : std::vector<Shape>{};
  addDagShapes(*this, meshes_, shapes);
  return shapes;
}

std::shared_ptr<Object> MayaHost::open(const Path& path) {
  return isPrim(path) ? usd_.open(path) : openTransform(pathNamed(path));
}

bool MayaHost::follows(const Path& shape, const Path& ancestor) {
  if (isPrim(ancestor)) return true;  // the bridge moves even those that reset their transform stack
  const auto depth = static_cast<unsigned>(std::count(ancestor.begin(), ancestor.end(), '|'));
  for (MDagPath path = dagPathOf(shape); path.length() > depth; path.pop()) {
    if (path.node().hasFn(MFn::kTransform) && !plugOf(path.node(), "inheritsTransform").asBool())
      return false;
  }
  return true;
}

Path MayaHost::assetOf(const Path& shape) {
  return isPrim(shape) ? usd_.assetOf(shape) : Path(parentOf(shape));
}

bool MayaHost::isEditable(const Path& path) {
  if (isInstancersPoint(path)) return false;
  const MDAGDrawOverrideInfo drawing = dagPathOf(path).getDrawOverrideInfo();
  if (drawing.fOverrideEnabled && drawing.fDisplayType != MDAGDrawOverrideInfo::kDisplayTypeNormal)
    return false;
  return !isPrim(path) || usd_.isEditable(path);
}

std::size_t MayaHost::countShapes(const Path& transform) {
  std::size_t count = 0;
  MItDag walk;
  check(walk.reset(pathNamed(transform)), "look into " + nameOf(transform));
  for (; !walk.isDone(); walk.next()) {
    const MObject node = walk.currentItem();
    const bool is_shape = node.hasFn(MFn::kMesh) || node.hasFn(MFn::kNurbsSurface) ||
                          node.hasFn(MFn::kInstancer) || node.hasFn(MFn::kPluginShape);
    if (is_shape && !MFnDagNode(node).isIntermediateObject()) ++count;
  }
  return count;
}

std::vector<Path> MayaHost::members(const std::string& set) {
  MStringArray sets;
  if (!set.empty()) MGlobal::executeCommand(toMaya("ls -recursive true " + literal(set)), sets);
  std::vector<Path> paths;
  for (const std::string& name : toStrings(sets)) {
    for (Path& path : membersOf(name)) paths.push_back(std::move(path));
  }
  return paths;
}

std::unique_ptr<Undoable> MayaHost::autoKey(std::span<const std::string> plugs) {
  if (!MAnimControl::autoKeyMode()) return nullptr;
  std::string keyed;  // in one command, before which Maya cannot evaluate the others back to their curves
  for (const std::string& plug : plugs) {
    const std::size_t dot = plug.rfind('.');
    if (MAnimUtil::isAnimated(plugOf(nodeNamed(plug.substr(0, dot)), plug.substr(dot + 1)))) {
      keyed += ' ' + literal(plug);
    }
  }
  return keyed.empty() ? nullptr : runOn("setKeyframe" + keyed, {});
}

Copies MayaHost::copy(const Path& source, std::size_t count, Copying how) {
  auto script = std::make_unique<Script>();
  std::vector<Path> paths =
      addCopies(*script, how == Copying::kInstance ? "instance" : "duplicate", source, count);
  return {std::move(script), std::move(paths)};
}

std::unique_ptr<Undoable> MayaHost::remove(std::span<const Path> paths) { return runOn("delete", paths); }

std::unique_ptr<Undoable> MayaHost::select(std::span<const Path> paths) {
  return runOn(paths.empty() ? "select -clear" : "select -replace", paths);
}

void MayaHost::addPrim(const Path& prim, std::vector<Path>& paths) {
  for (Path& path : usd_.movable(prim)) paths.push_back(std::move(path));
}

Selected MayaHost::selected() {
  MSelectionList list;
  MGlobal::getActiveSelectionList(list);
  Selected found = transformsIn(list);
  MStringArray items;
  if (hasStage()) MGlobal::executeCommand("ls -selection -long -ufe", items);
  for (const Path& path : toStrings(items)) {
    if (isPrim(path)) addPrim(path, found.paths);
  }
  return found;
}

std::vector<Path> MayaHost::named(const MStringArray& names) {
  Selected found = names.length() == 0 ? selected() : Selected{};
  for (const std::string& name : toStrings(names)) {
    if (isPrim(name)) {
      addPrim(name, found.paths);
      continue;
    }
    MSelectionList list;
    const Selected matches = list.add(toMaya(name)) ? transformsIn(list) : Selected{};
    if (matches.paths.empty()) throw InputError("there is no object called \"" + name + '"');
    found.paths.insert(found.paths.end(), matches.paths.begin(), matches.paths.end());
    found.has_components = found.has_components || matches.has_components;
  }
  if (found.has_components) throw InputError("this works on whole objects, not on components");
  if (found.paths.empty()) throw InputError("nothing is selected");
  return found.paths;
}

std::optional<std::vector<Path>> MayaHost::isolated() {
  MString panel, kind, set;
  int on = 0;
  MGlobal::executeCommand("getPanel -withFocus", panel);
  const MString argument = toMaya(literal(toString(panel)));
  if (panel.length() > 0) MGlobal::executeCommand("getPanel -typeOf " + argument, kind);
  if (kind == "modelPanel") MGlobal::executeCommand("isolateSelect -query -state " + argument, on);
  if (on == 0) return std::nullopt;
  MGlobal::executeCommand("isolateSelect -query -viewObjects " + argument, set);
  return set.length() > 0 ? membersOf(toString(set)) : std::vector<Path>{};
}

}  // namespace jostle::maya
