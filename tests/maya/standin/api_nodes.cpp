// Objects, function sets, plugs, animation curves and modifiers.
#include <maya/MAnimUtil.h>
#include <maya/MDGModifier.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnAnimCurve.h>
#include <maya/MFnDependencyNode.h>
#include <maya/MIntArray.h>
#include <maya/MObjectHandle.h>
#include <maya/MPlugArray.h>
#include <maya/MTimeArray.h>

#include <algorithm>
#include <utility>

#include "standin/api.h"

using namespace standin;

namespace {

/// A null object allocates nothing, since the plug-in has static ones.
Entity* heldBy(const MObject& object) {
  return object.ptr == nullptr ? nullptr : stateAt<std::shared_ptr<Entity>>(object.ptr).get();
}

MPtrBase* newHold(Entity* entity) {
  return entity == nullptr ? nullptr
                           : reinterpret_cast<MPtrBase*>(new std::shared_ptr(entity->shared_from_this()));
}

const Plug& realPlug(const MPlug& plug) {
  if (plugIn(plug).node == nullptr) refuse("the use of a null plug");
  return plugIn(plug);
}

double numberIn(const MPlug& plug, MStatus* status) {
  const Plug& at = realPlug(plug);
  if (at.attribute->type >= Attribute::kMatrix) refuse("to read " + at.name() + " as a number");
  return ok(status, read(at).number);
}

/// A write through the API is no undo step.
MStatus writeDirectly(const MPlug& plug, const Value& value) {
  const Plug& at = realPlug(plug);
  requireMainThread("to write " + at.name());
  const Recording none(nullptr);
  if (!write(at, value)) return MS::kFailure;
  if (maya().auto_key && maya().unknowns.api_write_auto_keys && curveOf(at) != nullptr)
    setKey(at, maya().time, value.number);
  return MS::kSuccess;
}

struct Modifier {
  std::vector<std::function<void()>> waiting;
  Steps done;
  bool undone = false;
};

MStatus addOperation(MDGModifier& modifier, std::function<void()> operation) {
  stateAt<Modifier>(modifier.data).waiting.push_back(std::move(operation));
  return MS::kSuccess;
}

MStatus addWrite(MDGModifier& modifier, const MPlug& plug, const Value& value) {
  return addOperation(modifier, [at = realPlug(plug), value] {
    if (!write(at, value)) throw MelError(at.name() + " is locked.");
  });
}

}  // namespace

Entity* standin::entityOf(const MObject& object) {
  const auto* found = dynamic_cast<Node*>(heldBy(object));
  if (found != nullptr && !found->alive)
    refuse("the use of the node " + found->name + ", which has been freed");
  return heldBy(object);
}

MObject standin::wrap(Entity* entity) {
  MObject object;
  object.ptr = newHold(entity);
  return object;
}

MObject MObject::kNullObj;
MObject::MObject() : ptr(nullptr), tp(MFn::kInvalid), flags(0) {}
MObject::MObject(const MObject& other) : MObject() { ptr = newHold(heldBy(other)); }
MObject::~MObject() { delete reinterpret_cast<std::shared_ptr<Entity>*>(ptr); }
MObject& MObject::operator=(const MObject& other) {
  MObject copy(other);
  std::swap(ptr, copy.ptr);
  return *this;
}
bool MObject::operator==(const MObject& other) const { return heldBy(*this) == heldBy(other); }
bool MObject::operator!=(const MObject& other) const { return heldBy(*this) != heldBy(other); }
bool MObject::isNull() const { return ptr == nullptr; }
bool MObject::hasFn(MFn::Type kind) const { return !isNull() && entityOf(*this)->is(kind); }

MObjectHandle::MObjectHandle() = default;
MObjectHandle::MObjectHandle(const MObject& held) : fObject(held) {}
MObjectHandle::MObjectHandle(const MObjectHandle& other) : fObject(other.fObject) {}
MObjectHandle::~MObjectHandle() = default;
MObjectHandle& MObjectHandle::operator=(const MObjectHandle& other) {
  fObject = other.fObject;
  return *this;
}
bool MObjectHandle::isAlive() const { return !fObject.isNull() && as<Node>(heldBy(fObject)).alive; }
bool MObjectHandle::isValid() const { return isAlive() && as<Node>(fObject).in_scene; }
MObject MObjectHandle::object() const { return isValid() ? fObject : MObject(); }
unsigned MObjectHandle::hashCode() const {
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(heldBy(fObject)) / 16);
}

Attached& standin::attached(const MFnBase& set) { return stateAt<Attached>(set.f_ptr); }

void standin::attach(MFnBase& set, const MObject& object, std::initializer_list<MFn::Type> kinds,
                     MStatus* status) {
  const bool fits =
      std::any_of(kinds.begin(), kinds.end(), [&](MFn::Type kind) { return object.hasFn(kind); });
  attached(set) = {fits ? entityOf(object)->shared_from_this() : nullptr, {}};
  report(status, fits);
}

MObject standin::adopt(MFnBase& set, std::shared_ptr<Entity> made, MStatus* status) {
  attached(set) = {std::move(made), {}};
  return ok(status, wrap(attached(set).entity.get()));
}

MFnBase::MFnBase() : f_ptr(reinterpret_cast<MPtrBase*>(new Attached)) {}
MFnBase::~MFnBase() { delete &attached(*this); }
MFn::Type MFnBase::type() const { return MFn::kBase; }
MObject MFnBase::object(MStatus* status) const { return ok(status, wrap(attached(*this).entity.get())); }

STANDIN_FUNCTION_SET(MFnDependencyNode, MFn::kDependencyNode)
MString MFnDependencyNode::name(MStatus* status) const { return ok(status, as<Node>(*this).name.c_str()); }
MTypeId MFnDependencyNode::typeId(MStatus* status) const { return ok(status, as<Node>(*this).type->id); }
MPxNode* MFnDependencyNode::userNode(MStatus* status) const { return ok(status, as<Node>(*this).user.get()); }

/// A node that is neither in the DAG nor a plug-in's is known to lack a transform's attributes.
MPlug MFnDependencyNode::findPlug(const MString& attribute, bool /*networked*/, MStatus* status) const {
  Node& owner = as<Node>(*this);
  if (!owner.is(MFn::kTransform) && owner.type->find(textOf(attribute)) == nullptr &&
      builtInType("transform")->find(textOf(attribute)) != nullptr) {
    report(status, false);
    return {};
  }
  return ok(status, wrap(plug(&owner, textOf(attribute))));
}

MStatus MFnDependencyNode::getConnections(MPlugArray& plugs) const {
  std::set<Plug> found;
  for (const auto& link : as<Node>(*this).sources) found.insert(link.first);
  for (const auto& link : as<Node>(*this).destinations) found.insert(link.first);
  plugs = {};
  for (const Plug& one : found) plugs.append(wrap(one));
  return statusOf(!found.empty());
}

Plug& standin::plugIn(const MPlug& plug) { return stateAt<Plug>(plug.fPlug); }

MPlug standin::wrap(const Plug& plug) {
  MPlug result;
  plugIn(result) = plug;
  return result;
}

STANDIN_OWNS(MPlug, fPlug, Plug)
MPlug::MPlug(const MObject& owner, const MObject& its_attribute) : MPlug() {
  plugIn(*this) = {&as<Node>(owner), &as<Attribute>(its_attribute)};
  if (as<Node>(owner).type->find(as<Attribute>(its_attribute).name) != entityOf(its_attribute))
    refuse("the plug " + plugIn(*this).name() + ", whose attribute is not its node's");
}
bool MPlug::isNull(MStatus* status) const { return ok(status, plugIn(*this).node == nullptr); }
MObject MPlug::node(MStatus* status) const { return ok(status, wrap(realPlug(*this).node)); }
MObject MPlug::attribute(MStatus* status) const { return ok(status, wrap(realPlug(*this).attribute)); }
MString MPlug::name(MStatus* status) const { return ok(status, MString(realPlug(*this).name().c_str())); }
bool MPlug::operator==(const MObject& other) const { return realPlug(*this).attribute == entityOf(other); }
bool MPlug::operator!=(const MObject& other) const { return realPlug(*this).attribute != entityOf(other); }
double MPlug::asDouble(MStatus* status) const { return numberIn(*this, status); }
int MPlug::asInt(MStatus* status) const { return static_cast<int>(numberIn(*this, status)); }
bool MPlug::asBool(MStatus* status) const { return numberIn(*this, status) != 0; }
MTime MPlug::asMTime(MStatus* status) const { return {numberIn(*this, status), MTime::kSeconds}; }
MStatus MPlug::setDouble(double value) { return writeDirectly(*this, {value}); }
MStatus MPlug::setInt(int value) { return setDouble(value); }
MStatus MPlug::setMObject(const MObject& data) {
  return writeDirectly(*this, {0, as<Entity>(data).shared_from_this()});
}

MObject MPlug::asMObject(MStatus* status) const {
  Value value = read(realPlug(*this));
  if (realPlug(*this).attribute->type == Attribute::kMatrix) value = matrixValue(matrixIn(value));
  report(status, value.data != nullptr);
  return wrap(value.data.get());
}

MPlug MPlug::child(unsigned index, MStatus* status) const {
  const Plug& at = realPlug(*this);
  if (index >= at.attribute->children.size()) refuse("a child that " + at.name() + " lacks");
  return ok(status, wrap(Plug{at.node, at.attribute->children[index].get(), at.index}));
}

MPlug MPlug::child(MObject& its_attribute, MStatus* status) const {
  const Plug& at = realPlug(*this);
  if (as<Attribute>(its_attribute).parent != at.attribute) refuse("a child that " + at.name() + " lacks");
  return ok(status, wrap(Plug{at.node, &as<Attribute>(its_attribute), at.index}));
}

MPlug MPlug::elementByLogicalIndex(unsigned index, MStatus* status) const {
  const Plug& at = realPlug(*this);
  if (!at.attribute->is_array) refuse("an element of " + at.name());
  return ok(status, wrap(Plug{at.node, at.attribute, static_cast<int>(index)}));
}

unsigned MPlug::getExistingArrayAttributeIndices(MIntArray& indices, MStatus* status) {
  const std::set<int>& existing = realPlug(*this).node->elements[realPlug(*this).attribute];
  elementsOf<int>(indices).assign(existing.begin(), existing.end());
  return ok(status, indices.length());
}

MPlug MPlug::source(MStatus* status) const {
  return isDestination(status) ? wrap(realPlug(*this).node->sources.at(realPlug(*this))) : MPlug();
}

bool MPlug::isSource(MStatus* status) const {
  return ok(status, realPlug(*this).node->destinations.contains(realPlug(*this)));
}
bool MPlug::isDestination(MStatus* status) const {
  return ok(status, realPlug(*this).node->sources.contains(realPlug(*this)));
}

bool MPlug::connectedTo(MPlugArray& plugs, bool as_destination, bool as_source, MStatus* status) const {
  const Plug& at = realPlug(*this);
  plugs = {};
  if (as_destination && isDestination()) plugs.append(wrap(at.node->sources.at(at)));
  for (const auto& [from, to] : at.node->destinations) {
    if (as_source && from == at) plugs.append(wrap(to));
  }
  return ok(status, plugs.length() > 0);
}

MPlug::FreeToChangeState MPlug::isFreeToChange(bool /*ancestors*/, bool /*children*/, MStatus* status) const {
  const Plug& at = realPlug(*this);
  return ok(status, standin::isLocked(at) || (sourceOf(at) && curveOf(at) == nullptr) ? kNotFreeToChange
                                                                                      : kFreeToChange);
}

bool MAnimUtil::isAnimated(const MPlug& plug, bool /*parent*/, MStatus* status) {
  return ok(status, curveOf(realPlug(plug)) != nullptr);
}

STANDIN_FUNCTION_SET(MFnAnimCurve, MFn::kAnimCurve)

/// With a modifier, the curve is connected only by its doIt.
MObject MFnAnimCurve::create(const MPlug& keyed, MDGModifier* modifier, MStatus* status) {
  if (modifier == nullptr) refuse("MFnAnimCurve::create with no modifier");
  const Plug at = realPlug(keyed);
  const Recording recording(&stateAt<Modifier>(modifier->data).done);
  Node* curve = createNode("animCurve", at.node->name + '_' + at.attribute->name);
  addOperation(*modifier, [=] {
    if (standin::isLocked(at) || sourceOf(at)) throw MelError(at.name() + " is locked or connected.");
    connect(plug(curve, "output"), at);
  });
  return adopt(*this, curve->shared_from_this(), status);
}

MStatus MFnAnimCurve::addKeys(MTimeArray* times, MDoubleArray* values, TangentType /*in*/,
                              TangentType /*out*/, bool keep, MAnimCurveChange* /*change*/) {
  Node& curve = as<Node>(*this);
  if (times->length() != values->length()) return MS::kInvalidParameter;
  if (!keep) curve.keys.clear();
  for (unsigned k = 0; k < times->length(); ++k) curve.keys[(*times)[k].as(MTime::kSeconds)] = (*values)[k];
  dirty(plug(&curve, "output"));
  fire("curveEdited", {.node = &curve});
  return MS::kSuccess;
}

MDGModifier::MDGModifier() : data(new Modifier), fOwn(true) {}
MDGModifier::~MDGModifier() { delete &stateAt<Modifier>(data); }
MStatus MDGModifier::commandToExecute(const MString& command) {
  return addOperation(*this, [source = textOf(command)] { execute(source); });
}
MStatus MDGModifier::newPlugValue(const MPlug& plug, MObject& value) {
  return addWrite(*this, plug, {0, as<Entity>(value).shared_from_this()});
}
MStatus MDGModifier::newPlugValueDouble(const MPlug& plug, double value) {
  return addWrite(*this, plug, {value});
}
MStatus MDGModifier::newPlugValueBool(const MPlug& plug, bool value) {
  return newPlugValueDouble(plug, value ? 1 : 0);
}
MStatus MDGModifier::newPlugValueInt(const MPlug& plug, int value) { return newPlugValueDouble(plug, value); }

MStatus MDGModifier::doIt() {
  requireMainThread("MDGModifier::doIt");
  auto& state = stateAt<Modifier>(data);
  if (std::exchange(state.undone, false)) redoAll(state.done);
  const Recording recording(&state.done);
  try {
    for (const auto& operation : std::exchange(state.waiting, {})) operation();
  } catch (const MelError& error) {
    maya().errors.emplace_back(error.what());
    return MS::kFailure;
  }
  return MS::kSuccess;
}

MStatus MDGModifier::undoIt() {
  auto& state = stateAt<Modifier>(data);
  if (std::exchange(state.undone, true)) refuse("to undo a modifier twice");
  undoAll(state.done);
  return MS::kSuccess;
}
