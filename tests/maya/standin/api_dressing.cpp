// What strewing and the audit use: added attributes, particles, and commands that edit the DAG.
#include <maya/MFnDependencyNode.h>
#include <maya/MFnVectorArrayData.h>
#include <maya/MVectorArray.h>

#include <algorithm>
#include <utility>

#include "standin/api.h"

using namespace standin;

namespace {

std::vector<Item> named(const Words& names) {
  std::vector<Item> items;
  for (const std::string& name : names) items.push_back(item(name));
  if (items.empty()) refuse("a command with no objects, which would take the selection");
  return items;
}

void setOrFail(const Plug& at, const Value& value) {
  if (!write(at, value)) throw MelError(at.name() + " is locked.");
}

void setType(Node* node, const std::shared_ptr<NodeType>& type) {
  const std::shared_ptr<NodeType> before = std::exchange(node->type, type);
  record({[=] { setType(node, before); }, [=] { setType(node, type); }});
}

const Mel kShowHidden("showHidden", [](Line& line) {
  for (const Item& one : named(line.objects())) setOrFail(plug(one.node, "visibility"), {1});
  return Words{};
});

const Mel kLayerMembers("editDisplayLayerMembers", [](Line& line) {
  const Words names = line.flag("-noRecurse") ? line.objects() : Words{};
  if (names.empty() || names[0] != "defaultLayer") refuse("an edit of a layer that is not the default one");
  for (const Item& one : named({names.begin() + 1, names.end()}))
    setOrFail(plug(one.node, "layerVisibility"), {1});
  return Words{};
});

/// Only the root namespace is modelled.
const Mel kCreateNode("createNode", [](Line& line) {
  std::string name = line.value("-name").value_or("");
  const std::optional<std::string> parent = line.value("-parent");
  if (!line.flag("-skipSelect") || !name.starts_with(':'))
    refuse("a new node that is selected, or in a namespace");
  if (name.ends_with('#')) name.back() = '1';
  return Words{createNode(line.objects().at(0), name.substr(1), parent ? node(*parent) : nullptr)->name};
});

const Mel kParent("parent", [](Line& line) {
  if (!line.flag("-relative")) refuse("parenting that changes channels");
  std::vector<Item> items = named(line.objects());
  const Item group = items.back();
  items.pop_back();
  for (Item& one : items) {
    if (one.node->parents[0] == group.node) throw MelError(one.node->name + " is already a child of that.");
    if (matching(fullName(group.path) + '|' + one.node->name).size() == 1)
      refuse("a clash of names in a group");
    removeChild(one.node->parents[0], one.node);
    addChild(group.node, one.node);
    one.path = pathsTo(one.node).at(0);
  }
  select(items);
  return Words{};
});

const Mel kListSets("listSets", [](Line& line) {
  Node* member = node(line.value("-object").value_or(""));
  Words names;
  for (Node* set : setsOf(member)) names.push_back(set->name);
  return names;
});

const Mel kSets("sets", [](Line& line) {
  if (!line.flag("-edit")) refuse("the making of a set");
  Node* set = node(line.value("-remove").value_or(""));
  std::vector<Item> members = set->members;
  for (const Item& one : named(line.objects()))
    std::erase_if(members, [&](const Item& member) { return member.node == one.node; });
  setMembers(set, members);
  return Words{};
});

/// The node gets a type of its own.
const Mel kAddAttr("addAttr", [](Line& line) {
  const std::string name = line.value("-longName").value_or("");
  const Attribute::Type kind = line.value("-dataType")                  ? Attribute::kTyped
                               : line.value("-attributeType") == "long" ? Attribute::kInt
                                                                        : Attribute::kDouble;
  Node* owner = node(line.objects().at(0));
  const auto type = std::make_shared<NodeType>(*owner->type);
  addAttribute(*type, name, kind);
  setType(owner, type);
  return Words{};
});

const Mel kSetAttr("setAttr", [](Line& line) {
  const std::optional<std::string> type = line.value("-type");
  const Words words = line.objects();
  const Plug at = plug(words.at(0));
  const bool is_list = type == "stringArray";
  if (words.size() != (is_list ? 2 + std::stoul(words.at(1)) : 2) ||
      type.has_value() != (at.attribute->type == Attribute::kTyped))
    refuse("values that " + at.name() + " cannot take");
  setOrFail(at,
            type ? Value{0, std::make_shared<TextData>(Words(words.begin() + (is_list ? 2 : 1), words.end()))}
                 : Value{std::stod(words[1])});
  return Words{};
});

const Mel kConnectAttr("connectAttr", [](Line& line) {
  const Words plugs = line.objects();
  connect(plug(plugs.at(0)), plug(plugs.at(1)));
  return Words{};
});

/// A particle object that stands at its start frame shows its initial state, whose arrays must agree.
Value computeParticles(const Plug& output) {
  Node* node = output.node;
  if (output.attribute->name != "instancePointData") refuse("to compute " + output.name());
  if (number(node, "currentTime") != number(node, "startFrame")) refuse("particles that are simulated");
  const auto arrays = std::make_shared<ArraysData>();
  const auto initial = [&](const std::string& use, const std::string& name) {
    const Value value = read(plug(node, name + '0'));
    const auto* vectors = dynamic_cast<VectorsData*>(value.data.get());
    const std::size_t count = vectors != nullptr
                                  ? (arrays->vectors[use] = vectors->vectors).size()
                                  : (arrays->numbers[use] = as<NumbersData>(value.data.get()).numbers).size();
    if (static_cast<double>(count) != number(node, "nextId"))
      refuse("an initial state whose arrays disagree");
  };
  for (const char* name : {"velocity", "acceleration", "mass", "age", "birthTime"}) initial(name, name);
  const Value mapping = read(plug(node, "instanceData[0].instanceAttributeMapping"));
  const Words& words = as<TextData>(mapping.data.get()).words;
  for (std::size_t k = 0; k < words.size(); k += 2) initial(words[k], words.at(k + 1));
  return {0, arrays};
}

const BuiltIn kParticleType("particle", [] {
  NodeType type = dagType("particle", {MFn::kShape, MFn::kParticle});
  type.compute = computeParticles;
  for (const char* name :
       {"position0", "velocity0", "acceleration0", "mass0", "age0", "birthTime0", "particleId0"})
    addAttribute(type, name, Attribute::kTyped);
  addAttribute(type, "startFrame", Attribute::kDouble, 1);
  addAttribute(type, "currentTime", Attribute::kTime);
  addAttribute(type, "nextId", Attribute::kInt);
  const auto data = std::make_shared<Attribute>("instanceData", "idt", Attribute::kCompound);
  data->is_array = true;
  for (const char* name : {"instanceAttributeMapping", "instancePointData"}) {
    data->children.push_back(std::make_shared<Attribute>(name, name, Attribute::kTyped));
    data->children.back()->parent = data.get();
  }
  data->children[1]->is_output = true;
  type.add(data);
  return type;
});

}  // namespace

std::vector<Node*> standin::setsOf(Node* member) {
  std::vector<Node*> sets;
  for (const auto& one : maya().nodes) {
    const auto isIt = [&](const Item& item) { return item.node == member; };
    if (one->in_scene && std::any_of(one->members.begin(), one->members.end(), isIt))
      sets.push_back(one.get());
  }
  return sets;
}

void standin::setMembers(Node* set, const std::vector<Item>& members) {
  const std::vector<Item> before = std::exchange(set->members, members);
  record({[=] { setMembers(set, before); }, [=] { setMembers(set, members); }});
}

bool MFnDependencyNode::hasAttribute(const MString& name, MStatus* status) const {
  return ok(status, as<Node>(*this).type->find(textOf(name)) != nullptr);
}
bool MFnDependencyNode::isLocked(MStatus* status) const { return ok(status, false); }
bool MFnDependencyNode::isFromReferencedFile(MStatus* status) const {
  return ok(status, as<Node>(*this).is_referenced);
}

MString MPlug::asString(MStatus* status) const {
  const Value value = read(plugIn(*this));
  return ok(status, MString(value.data ? as<TextData>(value.data.get()).words.at(0).c_str() : ""));
}

STANDIN_FUNCTION_SET(MFnVectorArrayData, MFn::kVectorArrayData)
MObject MFnVectorArrayData::create(const MVectorArray& vectors, MStatus* status) {
  return adopt(*this, std::make_shared<VectorsData>(elementsOf<MVector>(vectors)), status);
}
MVectorArray MFnVectorArrayData::array(MStatus* status) {
  return ok(status, MVectorArray(&as<VectorsData>(*this).vectors));
}
