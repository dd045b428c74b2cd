#include "plugin/school_upstream.h"

#include <maya/MFnDagNode.h>
#include <maya/MObjectHandle.h>
#include <maya/MPlugArray.h>

#include <algorithm>
#include <map>
#include <vector>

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

void addDrivers(const MObject& node, std::vector<MObject>& nodes) {
  MPlugArray plugs;
  MFnDependencyNode(node).getConnections(plugs);  // which fails, and gives nothing, if there are none
  for (unsigned k = 0; k < plugs.length(); ++k) {
    addConnected(plugs[k], false, nodes);
    if (node.hasFn(MFn::kJoint)) addConnected(plugs[k], true, nodes);
  }
  if (!node.hasFn(MFn::kDagNode)) return;
  const MFnDagNode dag(node);
  for (unsigned k = 0; k < dag.parentCount(); ++k) nodes.push_back(dag.parent(k));
}

}  // namespace

unsigned tagOf(const MObject& node) { return MObjectHandle(node).hashCode(); }

bool isAnyUpstream(const std::set<unsigned>& tags, std::span<const MPlug> plugs) {
  if (tags.empty()) return false;
  std::vector<MObject> waiting;
  for (const MPlug& plug : plugs) {
    if (tags.contains(tagOf(plug.node()))) return true;
    addConnected(plug, false, waiting);
  }
  std::map<unsigned, std::vector<MObject>> seen;
  while (!waiting.empty()) {
    const MObject node = waiting.back();
    waiting.pop_back();
    if (tags.contains(tagOf(node))) return true;
    std::vector<MObject>& alike = seen[tagOf(node)];
    if (std::find(alike.begin(), alike.end(), node) != alike.end()) continue;
    alike.push_back(node);
    addDrivers(node, waiting);
  }
  return false;
}

}  // namespace jostle::maya
