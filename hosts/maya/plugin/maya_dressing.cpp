// The part of MayaHost that strewing and the audit use.
#include <maya/MFnDagNode.h>
#include <maya/MItDag.h>
#include <maya/MSelectionList.h>

#include "core/options.h"
#include "core/paths.h"
#include "core/text.h"
#include "plugin/instancer_nodes.h"
#include "plugin/maya_host.h"
#include "plugin/meshes.h"
#include "plugin/script.h"
#include "plugin/shapes.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

// Scenes store these attributes, and the module's scripts use the first.
constexpr const char* kWeightAttribute = "jostleWeight";
constexpr const char* kMeantAttribute = "jostleMeant";

bool hasAttribute(const MObject& node, const char* name) {
  return MFnDependencyNode(node).hasAttribute(name);
}

std::string settingMeant(const Path& node, const std::string& text) {
  return "setAttr " + literal(node + '.' + kMeantAttribute) + R"( -type "string" )" + literal(text);
}

}  // namespace

Path MayaHost::find(const std::string& name) {
  MSelectionList list;
  return !name.empty() && list.add(toMaya(name)) ? toString(pathNamed(name).fullPathName()) : Path();
}

bool MayaHost::isGroup(const Path& path) {
  const MDagPath group = pathNamed(path);
  if (!group.node().hasFn(MFn::kTransform) || group.node().hasFn(MFn::kInstancer)) return false;
  const MFnDagNode dag(group);
  for (unsigned k = 0; k < dag.childCount(); ++k) {
    if (dag.child(k).hasFn(MFn::kShape)) return false;
  }
  return true;
}

bool MayaHost::isVisible(const Path& path) { return pathNamed(path).isVisible(); }

bool MayaHost::isShared(const Path& path) { return pathNamed(path).isInstanced(); }

bool MayaHost::canRemove(const Path& path) {
  const MFnDependencyNode node(nodeNamed(path));
  return !node.isLocked() && !node.isFromReferencedFile();
}

std::vector<Shape> MayaHost::shapesOf(const Path& transform) {
  return shapesBeneath(*this, meshes_, pathNamed(transform));
}

double MayaHost::weightOf(const Path& source) {
  const MObject node = nodeNamed(source);
  return hasAttribute(node, kWeightAttribute) ? plugOf(node, kWeightAttribute).asDouble() : 1;
}

std::vector<double> MayaHost::paintOf(const Path& shape, const std::string& colour_set) {
  return shape == nodeOf(shape) ? brightnessOf(pathNamed(shape), colour_set) : std::vector<double>();
}

Copies MayaHost::addGroup(const std::string& name, const Path& parent, bool is_visible) {
  auto script = std::make_unique<Script>();
  const std::vector paths{addNode(*script, "transform", name, parent)};
  if (!is_visible) script->run(hiding(paths[0]));
  return {std::move(script), paths};
}

/// Maya puts an instance in its source's sets and display layer, and hides it if its source is hidden.
Copies MayaHost::instanceInto(const Path& source, std::size_t count, const Path& group) {
  auto script = std::make_unique<Script>();
  std::vector<Path> paths = addCopies(*script, "instance", source, count);
  if (parentOf(source) != group) {
    const std::string command = withPaths("parent -relative", paths) + ' ' + literal(group);
    paths = addChildren(*script, group, count, {&command, 1});
  }
  leaveSets(*script, paths, {Options().ignore_set});
  if (hasAttribute(nodeNamed(paths[0]), kMeantAttribute)) {  // a source may well be meant to float
    std::vector<std::string> commands(count);
    std::transform(paths.begin(), paths.end(), commands.begin(),
                   [](const Path& path) { return settingMeant(path, ""); });
    script->run(commands);
  }
  if (!isVisible(paths[0])) script->run(withPaths("showHidden", paths));
  if (!isVisible(paths[0]) && isVisible(group))
    script->run(withPaths(R"(editDisplayLayerMembers -noRecurse "defaultLayer")", paths));
  return {std::move(script), paths};
}

Copies MayaHost::addInstancer(const Path& group, std::span<const Path> prototypes,
                              const InstancerPoints& points) {
  return createInstancer(group, prototypes, points);
}

std::vector<Instancer> MayaHost::instancersIn(const Path& transform) {
  std::vector<Instancer> found;
  MItDag walk;
  check(walk.reset(pathNamed(transform), MItDag::kDepthFirst, MFn::kInstancer),
        "look into " + nameOf(transform));
  for (MDagPath path; !walk.isDone() && walk.getPath(path); walk.next()) {
    if (!path.hasFn(MFn::kInstancer)) continue;
    if (std::optional<Instancer> one = readInstancer(path)) found.push_back(*std::move(one));
  }
  return found;
}

std::map<Path, std::string> MayaHost::meantTexts() {
  std::map<Path, std::string> texts;
  for (const Path& node :
       namesFrom("ls -recursive true -objectsOnly -long " + literal(std::string("*.") + kMeantAttribute)))
    texts[node] = toString(plugOf(nodeNamed(node), kMeantAttribute).asString());
  return texts;
}

std::unique_ptr<Undoable> MayaHost::setMeantText(const Path& node, const std::string& text) {
  auto script = std::make_unique<Script>(false);
  if (!hasAttribute(nodeNamed(node), kMeantAttribute))
    script->run("addAttr -longName " + literal(kMeantAttribute) + R"( -dataType "string" )" + literal(node));
  script->run(settingMeant(node, text));
  return script;
}

}  // namespace jostle::maya
