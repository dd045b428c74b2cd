// Paths, DAG nodes, walking the DAG, selection lists and sets.
#include <maya/MBoundingBox.h>
#include <maya/MDagPathArray.h>
#include <maya/MFnDagNode.h>
#include <maya/MFnSet.h>
#include <maya/MItDag.h>

#include <algorithm>

#include "standin/api.h"

using namespace standin;

namespace {

const Path& livePath(const MDagPath& path) {
  if (!path.isValid()) refuse("the use of the path " + fullName(pathIn(path)) + ", which is no longer valid");
  return pathIn(path);
}

bool anyAlong(const MDagPath& path, const char* attribute, double value) {
  const Path& nodes = livePath(path);
  return std::any_of(nodes.begin(), nodes.end(), [&](Node* one) { return number(one, attribute) == value; });
}

struct Walk {
  std::vector<Path> paths;
  std::size_t next = 0;
};

Walk& walkOf(const MItDag& iterator) { return stateAt<Walk>(iterator.iterator_data); }

}  // namespace

Path& standin::pathIn(const MDagPath& path) {
  auto& held = stateAt<std::optional<Path>>(path.data);
  if (!held) refuse("the use of a path that was never set");
  return *held;
}

MDagPath standin::wrap(const Path& path) {
  MDagPath result;
  stateAt<std::optional<Path>>(result.data) = path;
  return result;
}

STANDIN_OWNS(MDagPath, data, std::optional<Path>)
bool MDagPath::isValid(MStatus* status) const {
  return ok(status, stateAt<std::optional<Path>>(data) && standin::isValid(pathIn(*this)));
}
bool MDagPath::operator==(const MDagPath& other) const { return pathIn(*this) == pathIn(other); }
unsigned MDagPath::length(MStatus* status) const {
  return ok(status, static_cast<unsigned>(livePath(*this).size()));
}
MObject MDagPath::node(MStatus* status) const {
  return ok(status, wrap(length() == 0 ? maya().world : pathIn(*this).back()));
}
bool MDagPath::hasFn(MFn::Type kind, MStatus* status) const { return node(status).hasFn(kind); }
MString MDagPath::fullPathName(MStatus* status) const {
  return ok(status, MString(fullName(livePath(*this)).c_str()));
}
MMatrix MDagPath::inclusiveMatrix(MStatus* status) const { return ok(status, worldMatrix(livePath(*this))); }
MMatrix MDagPath::exclusiveMatrix(MStatus* status) const { return ok(status, parentMatrix(livePath(*this))); }
bool MDagPath::isInstanced(MStatus* status) const {
  return ok(status, pathsTo(&as<Node>(node())).size() > 1);
}
bool MDagPath::isVisible(MStatus* status) const {
  return ok(status, !anyAlong(*this, "visibility", 0) && !anyAlong(*this, "layerVisibility", 0));
}
bool MDagPath::isTemplated(MStatus* status) const { return ok(status, anyAlong(*this, "template", 1)); }

MString MDagPath::partialPathName(MStatus* status) const {
  const std::string& name = livePath(*this).back()->name;
  return matching(name).size() == 1 ? ok(status, MString(name.c_str())) : fullPathName(status);
}

MStatus MDagPath::pop(unsigned count) {
  if (count > length()) return MS::kInvalidParameter;
  pathIn(*this).resize(length() - count);
  return MS::kSuccess;
}

MStatus MDagPath::getAllPathsTo(const MObject& object, MDagPathArray& paths) {
  paths = {};
  for (const Path& path : pathsTo(&as<Node>(object))) paths.append(wrap(path));
  return MS::kSuccess;
}

/// The nearest node that has its override on decides.
MDAGDrawOverrideInfo MDagPath::getDrawOverrideInfo() const {
  MDAGDrawOverrideInfo info;
  constexpr std::array kTypes{MDAGDrawOverrideInfo::kDisplayTypeNormal,
                              MDAGDrawOverrideInfo::kDisplayTypeTemplate,
                              MDAGDrawOverrideInfo::kDisplayTypeReference};
  for (Node* one : livePath(*this)) {
    if (number(one, "overrideEnabled") == 0) continue;
    info.fOverrideEnabled = true;
    info.fDisplayType = kTypes.at(static_cast<std::size_t>(number(one, "overrideDisplayType")));
  }
  return info;
}

STANDIN_DAG_FUNCTION_SET(MFnDagNode, MFn::kDagNode)
unsigned MFnDagNode::childCount(MStatus* status) const {
  return ok(status, static_cast<unsigned>(as<Node>(*this).children.size()));
}
unsigned MFnDagNode::parentCount(MStatus* status) const {
  return ok(status, static_cast<unsigned>(as<Node>(*this).parents.size()));
}
MObject MFnDagNode::child(unsigned index, MStatus* status) const {
  return ok(status, wrap(as<Node>(*this).children.at(index)));
}
MObject MFnDagNode::parent(unsigned index, MStatus* status) const {
  return ok(status, wrap(as<Node>(*this).parents.at(index)));
}
bool MFnDagNode::isIntermediateObject(MStatus* status) const {
  return ok(status, number(&as<Node>(*this), "intermediateObject") != 0);
}

MBoundingBox MFnDagNode::boundingBox(MStatus* status) const {
  const Value mesh = read(plug(&as<Node>(*this), "outMesh"));
  MPoint low(1, 1, 1), high(-1, -1, -1);
  const std::size_t count = mesh.data ? as<MeshData>(mesh.data.get()).points.size() : 0;
  for (unsigned k = 0; k < count; ++k) {
    const double value = as<MeshData>(mesh.data.get()).points[k];
    low[k % 3] = k < 3 ? value : std::min(low[k % 3], value);
    high[k % 3] = k < 3 ? value : std::max(high[k % 3], value);
  }
  report(status, true);
  return {low, high};
}

MItDag::MItDag(TraversalType order, MFn::Type kind, MStatus* status) : iterator_data(new Walk) {
  report(status, reset(wrap(Path{}), order, kind));
}
MItDag::~MItDag() { delete &walkOf(*this); }

MStatus MItDag::reset(const MDagPath& top, TraversalType order, MFn::Type kind) {
  if (order != kDepthFirst) refuse("a walk of the DAG that is not depth first");
  walkOf(*this) = {pathsFrom(livePath(top))};
  if (kind != MFn::kInvalid)
    std::erase_if(walkOf(*this).paths,
                  [&](const Path& path) { return path.empty() || !path.back()->is(kind); });
  return MS::kSuccess;
}

bool MItDag::isDone(MStatus* status) const {
  return ok(status, walkOf(*this).next >= walkOf(*this).paths.size());
}
MStatus MItDag::next() { return statusOf(walkOf(*this).next++ < walkOf(*this).paths.size()); }
MObject MItDag::root(MStatus* status) { return ok(status, wrap(maya().world)); }
MObject MItDag::currentItem(MStatus* status) {
  return wrap(walkOf(*this).paths.at(walkOf(*this).next)).node(status);
}
MStatus MItDag::getPath(MDagPath& path) const {
  path = wrap(walkOf(*this).paths.at(walkOf(*this).next));
  return MS::kSuccess;
}

std::vector<Item>& standin::itemsIn(const MSelectionList& list) {
  return stateAt<std::vector<Item>>(list.list_data);
}

STANDIN_OWNS(MSelectionList, list_data, std::vector<Item>)
unsigned MSelectionList::length(MStatus* status) const {
  return ok(status, static_cast<unsigned>(itemsIn(*this).size()));
}

MStatus MSelectionList::add(const MString& pattern, bool /*namespaces*/) {
  std::vector<Item>& items = itemsIn(*this);
  const std::vector<Item> found = matching(textOf(pattern));
  for (const Item& one : found) {
    if (std::find(items.begin(), items.end(), one) == items.end()) items.push_back(one);
  }
  return found.empty() ? MS::kInvalidParameter : MS::kSuccess;
}

MStatus MSelectionList::getDependNode(unsigned index, MObject& object) const {
  if (index >= length()) return MS::kInvalidParameter;
  object = wrap(itemsIn(*this)[index].node);
  return MS::kSuccess;
}

MStatus MSelectionList::getDagPath(unsigned index, MDagPath& path, MObject& component) const {
  if (index >= length() || itemsIn(*this)[index].path.empty()) return MS::kFailure;
  const Item& one = itemsIn(*this)[index];
  path = wrap(one.path);
  if (std::addressof(component) == std::addressof(MObject::kNullObj)) return MS::kSuccess;
  component =
      one.has_components ? wrap(std::make_shared<Entity>(std::set{MFn::kComponent}).get()) : MObject();
  return MS::kSuccess;
}

MStatus MSelectionList::getPlug(unsigned index, MPlug& found) const {
  if (index >= length() || itemsIn(*this)[index].plug.node == nullptr) return MS::kFailure;
  found = wrap(itemsIn(*this)[index].plug);
  return MS::kSuccess;
}

STANDIN_FUNCTION_SET(MFnSet, MFn::kSet)

MStatus MFnSet::getMembers(MSelectionList& members, bool flatten) const {
  std::vector<Item> found;
  for (const Item& one : as<Node>(*this).members) {
    if (!one.node->in_scene) continue;
    itemsIn(members) = {one};
    if (flatten && one.node->is(MFn::kSet)) MFnSet(wrap(one.node)).getMembers(members, true);
    found.insert(found.end(), itemsIn(members).begin(), itemsIn(members).end());
  }
  itemsIn(members) = found;
  return MS::kSuccess;
}
