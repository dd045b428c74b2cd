// Maya's own node types, with only the attributes that the plug-in or a test uses.
#include <algorithm>

#include "standin/application.h"

namespace standin {
namespace {

std::map<std::string, std::function<NodeType()>>& typeMakers() {
  static std::map<std::string, std::function<NodeType()>> all;
  return all;
}

void addTriple(NodeType& type, const std::string& name, Attribute::Type kind, double initial = 0,
               const std::array<const char*, 3>& ends = {"X", "Y", "Z"}) {
  const auto parent = std::make_shared<Attribute>(name, name, Attribute::kCompound);
  for (const char* end : ends) {
    parent->children.push_back(std::make_shared<Attribute>(name + end, name + end, kind, initial));
    parent->children.back()->parent = parent.get();
  }
  type.add(parent);
}

Value computeDag(const Plug& output) {
  const std::string& name = output.attribute->name;
  if (name == "matrix") return matrixValue(localMatrix(output.node));
  if (name == "outMesh") return read(plug(output.node, "inMesh"));
  if (name != "worldMatrix" || output.index < 0) refuse("to compute " + output.name());
  return matrixValue(worldMatrix(pathsTo(output.node).at(static_cast<std::size_t>(output.index))));
}

Value computeCurve(const Plug& output) {
  const std::map<double, double>& keys = output.node->keys;
  if (keys.empty()) return {};
  const double time = contextTime();
  const auto after = keys.lower_bound(time);
  if (after == keys.end()) return {keys.rbegin()->second};
  if (after == keys.begin() || after->first == time) return {after->second};
  const auto before = std::prev(after);
  return {std::lerp(before->second, after->second, (time - before->first) / (after->first - before->first))};
}

const BuiltIn kWorldType("world", [] { return NodeType{"world", {MFn::kWorld, MFn::kDagNode}}; });
const BuiltIn kTransformType("transform", [] { return transformType("transform", {}); });
const BuiltIn kSetType("objectSet", [] { return NodeType{"objectSet", {MFn::kSet}}; });

const BuiltIn kJointType("joint", [] {
  NodeType type = transformType("joint", {MFn::kJoint});
  addTriple(type, "jointOrient", Attribute::kAngle);
  addTriple(type, "inverseScale", Attribute::kDouble, 1);
  addAttribute(type, "segmentScaleCompensate", Attribute::kBool, 1);
  return type;
});

/// It solves nothing, and has only the connection by which a joint leads to it.
const BuiltIn kIkHandleType("ikHandle", [] {
  NodeType type = transformType("ikHandle", {MFn::kIkHandle});
  addAttribute(type, "startJoint", Attribute::kTyped);
  return type;
});

const BuiltIn kMeshType("mesh", [] {
  NodeType type = dagType("mesh", {MFn::kShape, MFn::kMesh});
  addAttribute(type, "displaySmoothMesh", Attribute::kEnum);
  addAttribute(type, "smoothLevel", Attribute::kInt, 2);
  Attribute* output = addOutput(type, "outMesh", Attribute::kTyped);
  addAttribute(type, "inMesh", Attribute::kTyped)->affects = {output};
  return type;
});

/// It stands for any deformer. It lifts each point by `lift` plus `tilt` times its x, and then adds `extra`
/// loose points.
const BuiltIn kDeformerType("deformer", [] {
  const auto compute = [](const Plug& output) {
    auto mesh =
        std::make_shared<MeshData>(Polygons(dynamic_cast<MeshData&>(*read(plug(output.node, "input")).data)));
    const double lift = number(output.node, "lift"), tilt = number(output.node, "tilt");
    for (std::size_t k = 0; k < mesh->points.size(); k += 3)
      mesh->points[k + 1] += static_cast<float>(lift + tilt * mesh->points[k]);
    mesh->points.resize(mesh->points.size() + 3 * static_cast<std::size_t>(number(output.node, "extra")));
    return Value{0, mesh};
  };
  NodeType type{.name = "deformer", .kinds = {MFn::kGeometryFilt}, .compute = compute};
  Attribute* output = addOutput(type, "output", Attribute::kTyped);
  addAttribute(type, "input", Attribute::kTyped)->affects = {output};
  for (const char* name : {"lift", "tilt", "extra"})
    addAttribute(type, name, Attribute::kDouble)->affects = {output};
  return type;
});

/// Its `worldSpace` is set, and not computed.
const BuiltIn kCurveType("nurbsCurve", [] {
  NodeType type = dagType("nurbsCurve", {MFn::kShape, MFn::kNurbsCurve});
  addAttribute(type, "worldSpace", Attribute::kTyped)->is_array = true;
  return type;
});

const BuiltIn kAnimCurveType("animCurve", [] {
  NodeType type{.name = "animCurve", .kinds = {MFn::kAnimCurve}, .compute = computeCurve};
  addOutput(type, "output", Attribute::kDouble);
  return type;
});

const BuiltIn kTimeType("time", [] {
  NodeType type{
      .name = "time", .kinds = {MFn::kTime}, .compute = [](const Plug&) { return Value{contextTime()}; }};
  addOutput(type, "outTime", Attribute::kTime);
  return type;
});

const BuiltIn kRenderGlobalsType("renderGlobals", [] {
  NodeType type{"renderGlobals", {MFn::kRenderGlobals}};
  addAttribute(type, "endFrame", Attribute::kTime, 10.0 / 24);
  return type;
});

}  // namespace

Attribute::Attribute(std::string long_name, std::string short_name, Type its_type, double usual)
    : Entity({MFn::kAttribute}),
      name(std::move(long_name)),
      brief(std::move(short_name)),
      type(its_type),
      initial(usual) {}

Attribute* Attribute::array() { return is_array ? this : parent != nullptr ? parent->array() : nullptr; }

Attribute* NodeType::find(const std::string& long_or_short) const {
  for (const auto& one : attributes) {
    if (one->name == long_or_short || one->brief == long_or_short) return one.get();
  }
  return nullptr;
}

bool NodeType::add(const std::shared_ptr<Attribute>& attribute) {
  if (find(attribute->name) != nullptr || find(attribute->brief) != nullptr) return false;
  attributes.push_back(attribute);
  return std::all_of(attribute->children.begin(), attribute->children.end(),
                     [&](const auto& child) { return add(child); });
}

BuiltIn::BuiltIn(const std::string& name, std::function<NodeType()> make) {
  if (!typeMakers().emplace(name, std::move(make)).second) refuse("a second node type called " + name);
}

std::shared_ptr<NodeType> builtInType(const std::string& name) {
  const auto found = typeMakers().find(name);
  return found == typeMakers().end() ? nullptr : std::make_shared<NodeType>(found->second());
}

Attribute* addAttribute(NodeType& type, const std::string& name, Attribute::Type kind, double initial) {
  if (!type.add(std::make_shared<Attribute>(name, name, kind, initial))) refuse("a second " + name);
  return type.attributes.back().get();
}

Attribute* addOutput(NodeType& type, const std::string& name, Attribute::Type kind) {
  Attribute* output = addAttribute(type, name, kind);
  output->is_output = true;
  output->writable = false;
  return output;
}

NodeType dagType(const std::string& name, std::set<MFn::Type> kinds) {
  kinds.insert(MFn::kDagNode);
  NodeType type{.name = name, .kinds = std::move(kinds), .compute = computeDag};
  for (const char* off : {"template", "intermediateObject", "overrideEnabled"})
    addAttribute(type, off, Attribute::kBool);
  addAttribute(type, "visibility", Attribute::kBool, 1);
  addAttribute(type, "layerVisibility", Attribute::kBool, 1);  // which stands for that of its display layer
  addAttribute(type, "overrideDisplayType", Attribute::kEnum);
  addAttribute(type, "message", Attribute::kTyped);
  addOutput(type, "worldMatrix", Attribute::kMatrix)->is_array = true;
  return type;
}

NodeType transformType(const std::string& name, std::set<MFn::Type> kinds) {
  kinds.insert(MFn::kTransform);
  NodeType type = dagType(name, std::move(kinds));
  for (const std::string side : {"min", "max"}) {
    for (const std::string kind : {"Trans", "Rot", "Scale"}) {
      for (const char* axis : {"XLimit", "YLimit", "ZLimit"}) {
        const std::string limit = (side + kind).append(axis);
        addAttribute(type, limit, Attribute::kDouble, side == "min" ? -1 : 1);
        addAttribute(type, limit + "Enable", Attribute::kBool);
      }
    }
  }
  const std::vector<Attribute*> matrices{addOutput(type, "matrix", Attribute::kMatrix),
                                         type.find("worldMatrix")};
  const std::size_t first_term = type.attributes.size();
  for (const char* point :
       {"translate", "rotatePivot", "rotatePivotTranslate", "scalePivot", "scalePivotTranslate"})
    addTriple(type, point, Attribute::kDistance);
  addTriple(type, "rotate", Attribute::kAngle);
  addTriple(type, "rotateAxis", Attribute::kAngle);
  addTriple(type, "scale", Attribute::kDouble, 1);
  addTriple(type, "shear", Attribute::kDouble, 0, {"XY", "XZ", "YZ"});
  addAttribute(type, "rotateOrder", Attribute::kEnum);
  addAttribute(type, "inheritsTransform", Attribute::kBool, 1);
  addAttribute(type, "offsetParentMatrix", Attribute::kMatrix);
  for (std::size_t k = first_term; k < type.attributes.size(); ++k) type.attributes[k]->affects = matrices;
  return type;
}

}  // namespace standin
