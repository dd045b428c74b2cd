// A plug-in's nodes, their data blocks and the contexts that they are evaluated in.
#include <maya/MArrayDataBuilder.h>
#include <maya/MArrayDataHandle.h>
#include <maya/MDGContext.h>
#include <maya/MDGContextGuard.h>
#include <maya/MDataBlock.h>
#include <maya/MDataHandle.h>
#include <maya/MNodeCacheSetupInfo.h>
#include <maya/MPxLocatorNode.h>

#include <cstring>
#include <list>
#include <utility>

#include "standin/api.h"

using namespace standin;

namespace {

thread_local Node* computed_node = nullptr;

struct Block {
  Node* node;
  /// Handles give references, so what they have given lives as long as the block.
  std::list<std::any> given{};
  /// The elements of an array that is being built.
  std::map<Plug, Value> built{};
};

/// What a handle holds. An array's handle keeps its position in the plug's index.
struct Place {
  Block* block;
  Plug plug;
};

template <std::size_t kSize>
Place placeIn(const char (&bytes)[kSize]) {
  static_assert(sizeof(Place) <= kSize);
  Place place{};
  std::memcpy(&place, bytes, sizeof place);
  return place;
}

Plug ownPlug(const MDataBlock& block, const MObject& attribute) {
  return plugIn(MPlug(wrap(stateAt<Block>(block.data).node), attribute));
}

/// A handle does not convert, so reading one as another type gives rubbish in Maya.
Value valueAt(const MDataHandle& handle, Attribute::Type type, MFnData::Type data_type = MFnData::kInvalid) {
  const Plug at = placeIn(handle.f_data).plug;
  if (at.attribute->type != type || (data_type != MFnData::kInvalid && at.attribute->data_type != data_type))
    refuse("to read " + at.name() + " as a type that it is not");
  return read(at);
}

template <class Kept>
Kept& keep(const MDataHandle& handle, const Kept& value) {
  return std::any_cast<Kept&>(placeIn(handle.f_data).block->given.emplace_back(value));
}

void setOutput(const MDataHandle& handle, Attribute::Type type, const Value& value) {
  const auto [block, at] = placeIn(handle.f_data);
  if (!at.attribute->is_output || at.attribute->type != type) refuse("to set " + at.name() + " in compute");
  (block->built.contains(at) ? block->built : outputsOf(at.node).values)[at] = value;
}

std::vector<int> indicesOf(const MArrayDataHandle& array) {
  const Plug at = placeIn(array.data).plug;
  const auto found = at.node->elements.find(at.attribute);
  return found == at.node->elements.end() ? std::vector<int>{}
                                          : std::vector(found->second.begin(), found->second.end());
}

MDataHandle handleAt(Place place, MStatus* status) { return ok(status, MDataHandle(&place)); }

}  // namespace

Node* standin::computing() { return computed_node; }

void standin::computePlug(const Plug& plug) {
  countCall("compute " + plug.attribute->name);
  Node* outer = std::exchange(computed_node, plug.node);
  MDataBlock block(new Block{plug.node});
  const MStatus status = plug.node->user->compute(wrap(plug), block);
  computed_node = outer;
  if (status == MS::kUnknownParameter) refuse("a node that does not compute its output " + plug.name());
  if (status && !outputsOf(plug.node).clean.contains(plug.attribute))
    refuse("a compute that leaves " + plug.name() + " dirty");
  if (!status) countCall("failed compute");
}

bool standin::isLegalConnection(const Plug& source, const Plug& destination) {
  bool is_legal = true;
  const MPxNode* user = destination.node->user.get();
  return user == nullptr || !user->legalConnection(wrap(destination), wrap(source), false, is_legal) ||
         is_legal;
}

MPxNode::MPxNode() : instance(nullptr) {}
MPxNode::~MPxNode() = default;
void MPxNode::postConstructor() {}
MStatus MPxNode::legalConnection(const MPlug& /*own*/, const MPlug& /*other*/, bool /*as_source*/,
                                 bool& /*is_legal*/) const {
  return MS::kUnknownParameter;
}
MPxNode::SchedulingType MPxNode::schedulingType() const { return kDefaultScheduling; }
MObject MPxNode::thisMObject() const { return wrap(&as<Node>(static_cast<Node*>(instance))); }
MString MPxNode::name() const { return as<Node>(thisMObject()).name.c_str(); }
MStatus MPxNode::setExistWithoutInConnections(bool /*flag*/) { return statusOf(instance != nullptr); }
MDataBlock MPxNode::forceCache() { return {new Block{&as<Node>(thisMObject())}}; }
void MPxNode::getCacheSetup(const MEvaluationNode& /*node*/, MNodeCacheDisablingInfo& /*disabling*/,
                            MNodeCacheSetupInfo& /*setup*/, MObjectArray& /*monitored*/) const {}
void MNodeCacheSetupInfo::setPreference(PreferenceFlag flag, bool on) {
  if (flag == kWantToCacheByDefault && on) countCall("wants to be cached");
}

MPxLocatorNode::MPxLocatorNode() = default;
MPxLocatorNode::~MPxLocatorNode() = default;
#if MAYA_API_VERSION >= 20240000
MObject MPxLocatorNode::thisMObject() const { return MPxNode::thisMObject(); }
#endif

MDataBlock::MDataBlock(void* block) : data(block) {}
MDataBlock::~MDataBlock() { delete &stateAt<Block>(data); }

MDataHandle MDataBlock::inputValue(const MObject& attribute, MStatus* status) {
  return handleAt({&stateAt<Block>(data), ownPlug(*this, attribute)}, status);
}
MDataHandle MDataBlock::outputValue(const MObject& attribute, MStatus* status) {
  return inputValue(attribute, status);
}
MDataHandle MDataBlock::outputValue(const MPlug& plug, MStatus* status) {
  return handleAt({&stateAt<Block>(data), plugIn(plug)}, status);
}
MArrayDataHandle MDataBlock::inputArrayValue(const MObject& attribute, MStatus* status) {
  Place place{&stateAt<Block>(data), ownPlug(*this, attribute)};
  if (!place.plug.attribute->is_array) refuse("to read " + place.plug.name() + " as an array");
  place.plug.index = 0;
  return ok(status, MArrayDataHandle(&place));
}
MArrayDataHandle MDataBlock::outputArrayValue(const MObject& attribute, MStatus* status) {
  return inputArrayValue(attribute, status);
}
MStatus MDataBlock::setClean(const MPlug& plug) { return setClean(plug.attribute()); }
MStatus MDataBlock::setClean(const MObject& attribute) {
  outputsOf(stateAt<Block>(data).node).clean.insert(ownPlug(*this, attribute).attribute);
  return MS::kSuccess;
}

MDataHandle::MDataHandle(void* place) { std::memcpy(f_data, place, sizeof(Place)); }
bool& MDataHandle::asBool() const { return keep(*this, valueAt(*this, Attribute::kBool).number != 0); }
short& MDataHandle::asShort() const {
  return keep(*this, static_cast<short>(valueAt(*this, Attribute::kEnum).number));
}
int& MDataHandle::asInt() const {
  return keep(*this, static_cast<int>(valueAt(*this, Attribute::kInt).number));
}
double& MDataHandle::asDouble() const { return keep(*this, valueAt(*this, Attribute::kDouble).number); }
MMatrix& MDataHandle::asMatrix() const { return keep(*this, matrixIn(valueAt(*this, Attribute::kMatrix))); }
MDistance MDataHandle::asDistance() const { return {valueAt(*this, Attribute::kDistance).number}; }
MAngle MDataHandle::asAngle() const { return {valueAt(*this, Attribute::kAngle).number}; }
MTime MDataHandle::asTime() const { return {valueAt(*this, Attribute::kTime).number, MTime::kSeconds}; }
MObject MDataHandle::data() { return wrap(valueAt(*this, Attribute::kTyped).data.get()); }
MObject MDataHandle::asMesh() const {
  return wrap(valueAt(*this, Attribute::kTyped, MFnData::kMesh).data.get());
}
MObject MDataHandle::asNurbsCurveTransformed() const {
  return wrap(valueAt(*this, Attribute::kTyped, MFnData::kNurbsCurve).data.get());
}
void MDataHandle::set(double value) { setOutput(*this, Attribute::kDouble, {value}); }
MStatus MDataHandle::set(const MObject& value) {
  setOutput(*this, Attribute::kTyped, {0, as<Entity>(value).shared_from_this()});
  return MS::kSuccess;
}
MDataHandle MDataHandle::child(const MObject& part) {
  const auto [block, at] = placeIn(f_data);
  return handleAt({block, plugIn(wrap(at).child(const_cast<MObject&>(part)))}, nullptr);
}

MArrayDataHandle::MArrayDataHandle(void* place) : fIsNull(false) { std::memcpy(data, place, sizeof(Place)); }
unsigned MArrayDataHandle::elementCount(MStatus* status) {
  return ok(status, static_cast<unsigned>(indicesOf(*this).size()));
}
unsigned MArrayDataHandle::elementIndex(MStatus* status) {
  return ok(status, static_cast<unsigned>(indicesOf(*this).at(placeIn(data).plug.index)));
}
MStatus MArrayDataHandle::jumpToArrayElement(unsigned position) {
  if (position >= elementCount()) return MS::kInvalidParameter;
  Place place = placeIn(data);
  place.plug.index = static_cast<int>(position);
  std::memcpy(data, &place, sizeof place);
  return MS::kSuccess;
}
MDataHandle MArrayDataHandle::inputValue(MStatus* status) {
  Place place = placeIn(data);
  place.plug.index = static_cast<int>(elementIndex());
  return handleAt(place, status);
}
MStatus MArrayDataHandle::set(MArrayDataBuilder& /*builder*/) {
  const auto [block, at] = placeIn(data);
  for (const auto& [element, value] : std::exchange(block->built, {}))
    outputsOf(at.node).values[element] = value;
  return MS::kSuccess;
}
MStatus MArrayDataHandle::setAllClean() {
  outputsOf(placeIn(data).plug.node).clean.insert(placeIn(data).plug.attribute);
  return MS::kSuccess;
}

MArrayDataBuilder::MArrayDataBuilder(MDataBlock* block, const MObject& attribute, unsigned /*count*/,
                                     MStatus* status)
    : fIsNull(false) {
  const Place place{&stateAt<Block>(block->data), ownPlug(*block, attribute)};
  if (!place.plug.attribute->builds)
    refuse("a builder for " + place.plug.name() + ", which has not asked for one");
  std::memcpy(data, &place, sizeof place);
  report(status, true);
}
MArrayDataBuilder::~MArrayDataBuilder() = default;
MDataHandle MArrayDataBuilder::addElement(unsigned index, MStatus* status) {
  Place place = placeIn(data);
  place.plug.index = static_cast<int>(index);
  place.block->built[place.plug] = {};
  return handleAt(place, status);
}

MDGContext::MDGContext(const MTime& time) : data(new double(time.as(MTime::kSeconds))) {}
MDGContext::~MDGContext() { delete &stateAt<double>(data); }

MDGContextGuard::MDGContextGuard(const MDGContext& context) {
  countCall("timed context");
  const void* timed = new TimedContext(stateAt<double>(context.data));
  std::memcpy(data, &timed, sizeof timed);
}
MDGContextGuard::~MDGContextGuard() {
  void* timed = nullptr;
  std::memcpy(&timed, data, sizeof timed);
  delete static_cast<TimedContext*>(timed);
}
