#include "plugin/school_upstream.h"

#include <maya/MFnAttribute.h>
#include <maya/MFnDagNode.h>
#include <maya/MObjectHandle.h>
#include <maya/MPlugArray.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "plugin/support.h"

namespace jostle::maya {
namespace {

/// Adds the node of the plug's source, or else of each of its destinations that is an IK handle.
void addConnected(const MPlug& plug, bool to_handles, std::vector<MObject>& nodes) {
  MPlugArray others;
  plug.connectedTo(others, !to_handles, to_handles);
  for (unsigned k = 0; k < others.length(); ++k) {
    const MObject node = others[k].node();
    if (!to_handles || node.hasFn(MFn::kIkHandle)) nodes.push_back(node);
  }
}

void addInputs(const MObject& node, std::vector<MObject>& nodes) {
  MPlugArray plugs;
  MFnDependencyNode(node).getConnections(plugs);  // which fails, and gives nothing, if there are none
  for (unsigned k = 0; k < plugs.length(); ++k) {
    addConnected(plugs[k], false, nodes);
    if (node.hasFn(MFn::kJoint)) addConnected(plugs[k], true, nodes);
  }
}

void addDrivers(const MObject& node, std::vector<MObject>& nodes) {
  if (node.hasFn(MFn::kSet)) return;  // A material's set leads to every other mesh that has the material.
  addInputs(node, nodes);
  if (!node.hasFn(MFn::kDagNode)) return;
  const MFnDagNode dag(node);
  for (unsigned k = 0; k < dag.parentCount(); ++k) nodes.push_back(dag.parent(k));
}

template <class Test>
bool isAnyDriver(std::span<const MPlug> plugs, const Test& test) {
  std::vector<MObject> waiting;
  for (const MPlug& plug : plugs) {
    const MPlug source = plug.source();
    if (source.isNull()) continue;
    // A mesh's own points do not follow its parents, so keying a boat does not read its mesh on each frame.
    if (toString(MFnAttribute(source.attribute()).name()) != "outMesh") {
      waiting.push_back(source.node());
    } else if (test(source.node())) {
      return true;
    } else {
      addInputs(source.node(), waiting);
    }
  }
  std::map<unsigned, std::vector<MObject>> seen;
  while (!waiting.empty()) {
    const MObject node = waiting.back();
    waiting.pop_back();
    if (test(node)) return true;
    std::vector<MObject>& alike = seen[tagOf(node)];
    if (std::find(alike.begin(), alike.end(), node) != alike.end()) continue;
    alike.push_back(node);
    addDrivers(node, waiting);
  }
  return false;
}

}  // namespace

unsigned tagOf(const MObject& node) { return MObjectHandle(node).hashCode(); }

bool isAnyUpstream(const std::set<unsigned>& tags, std::span<const MPlug> plugs) {
  return !tags.empty() && isAnyDriver(plugs, [&](const MObject& node) { return tags.contains(tagOf(node)); });
}

bool mayChangeWithTime(const MPlug& plug) {
  return isAnyDriver({&plug, 1}, [](const MObject& node) {
    constexpr std::array kKinds{MFn::kAnimCurve, MFn::kTime, MFn::kExpression, MFn::kPluginDependNode,
                                MFn::kPluginDeformerNode};
    return std::ranges::any_of(kKinds, [&](MFn::Type kind) { return node.hasFn(kind); });
  });
}

}  // namespace jostle::maya
