// Manipulator containers, and Maya's own move, rotate and scale handles.
#include <maya/MEulerRotation.h>
#include <maya/MFnFreePointTriadManip.h>
#include <maya/MFnRotateManip.h>
#include <maya/MFnScaleManip.h>
#include <maya/MPxManipContainer.h>

#include "standin/api.h"
#include "standin/tools.h"

using namespace standin;

namespace {

/// Each kind of handle gives its value under an index of its own.
constexpr unsigned kFirstIndex = 10;

const BuiltIn kTriadType("triadManip", [] { return dagType("triadManip", {MFn::kFreePointTriadManip}); });
const BuiltIn kRotateType("rotateManip", [] { return dagType("rotateManip", {MFn::kRotateManip}); });
const BuiltIn kScaleType("scaleManip", [] { return dagType("scaleManip", {MFn::kScaleManip}); });

Handle& handleOf(const MFnBase& set) {
  std::optional<Handle>& handle = tools().handle;
  if (!handle || handle->child != &as<Node>(set)) refuse("the use of a handle that has been deleted");
  return *handle;
}

MDagPath addHandle(Handle::Kind kind, const char* type, const MString& name) {
  Handle& handle = tools().handle.value();
  if (handle.child != nullptr) refuse("a container with several handles");
  handle.kind = kind;
  handle.value = kind == Handle::kScale ? MVector(1, 1, 1) : MVector(0, 0, 0);
  handle.child = createNode(type, textOf(name), handle.container);
  return wrap(pathsTo(handle.child).at(0));
}

MStatus setValue(const MFnBase& set, const MVector& value) {
  Handle& handle = handleOf(set);
  if (!handle.has_been_dragged || !maya().unknowns.handle_keeps_value) handle.value = value;
  return MS::kSuccess;
}

/// Handles work in single precision.
MVector valueOf(Handle::Kind kind, unsigned index) {
  const Handle& handle = tools().handle.value();
  if (handle.kind != kind || index != kFirstIndex + kind) refuse("a value that the handle does not have");
  return {static_cast<float>(handle.value.x), static_cast<float>(handle.value.y),
          static_cast<float>(handle.value.z)};
}

template <class Result>
MStatus convert(Handle::Kind kind, unsigned index, Result& result) {
  if (maya().unknowns.handle_value_needs_plug) return MS::kFailure;
  result = Result(valueOf(kind, index));
  return MS::kSuccess;
}

MVector xyzOf(const MEulerRotation& turn) {
  if (turn.order != MEulerRotation::kXYZ) refuse("angles in another order than XYZ");
  return {turn.x, turn.y, turn.z};
}

}  // namespace

MVector Handle::place() const { return kind == kMove ? origin + value * eulerMatrix(orientation) : origin; }

MVector standin::anglesOf(const MMatrix& turn) {
  return {std::atan2(turn(1, 2), turn(2, 2)), std::atan2(-turn(0, 2), std::hypot(turn(0, 0), turn(0, 1))),
          std::atan2(turn(0, 1), turn(0, 0))};
}

Handle* standin::shownHandle() {
  std::optional<Handle>& handle = tools().handle;
  if (handle && !handle->container->alive) handle.reset();  // it went with the scene
  return handle && handle->is_shown ? &*handle : nullptr;
}

void standin::deleteHandle() {
  if (shownHandle() != nullptr && tools().held == Tools::kHandle) refuse("to delete a handle that is held");
  if (!tools().handle) return;
  const Recording none(nullptr);
  const Handle gone = *tools().handle;
  tools().handle.reset();
  deleteNode(gone.container);
  destroy(gone.child);
  destroy(gone.container);
}

MPxManipContainer* MPxManipContainer::newManipulator(const MString& type, MObject& object, MStatus* status) {
  if (shownHandle() != nullptr || tools().handle) refuse("a second handle");
  const Recording none(nullptr);
  Node* node = createNode(textOf(type), textOf(type));
  tools().handle = {.container = node};
  ++tools().handles_made;
  auto* made = static_cast<MPxManipContainer*>(node->user.get());
  object = wrap(node);
  report(status, made->createChildren());
  return made;
}

MPxManipContainer::MPxManipContainer() : internalData(nullptr) {}
MPxManipContainer::~MPxManipContainer() = default;
MDagPath MPxManipContainer::addFreePointTriadManip(const MString& name, const MString& /*point*/) {
  return addHandle(Handle::kMove, "triadManip", name);
}
MDagPath MPxManipContainer::addRotateManip(const MString& name, const MString& /*rotation*/) {
  return addHandle(Handle::kRotate, "rotateManip", name);
}
MDagPath MPxManipContainer::addScaleManip(const MString& name, const MString& /*scale*/) {
  return addHandle(Handle::kScale, "scaleManip", name);
}
MStatus MPxManipContainer::getConverterManipValue(unsigned index, MPoint& point) {
  return convert(Handle::kMove, index, point);
}
MStatus MPxManipContainer::getConverterManipValue(unsigned index, MEulerRotation& rotation) {
  return convert(Handle::kRotate, index, rotation);
}
MStatus MPxManipContainer::getConverterManipValue(unsigned index, MVector& vector) {
  return convert(Handle::kScale, index, vector);
}

// Only a handle is ever moved through a function set.
STANDIN_DAG_FUNCTION_SET(MFnTransform, MFn::kTransform)
MStatus MFnTransform::setRotation(const MEulerRotation& turn) {
  handleOf(*this).orientation = xyzOf(turn);
  return MS::kSuccess;
}
MStatus MFnTransform::setTranslation(const MVector& to, MSpace::Space space) {
  if (space != MSpace::kWorld || attached(*this).path.empty())
    refuse("a translation that is not in the world");
  handleOf(*this).origin = to;
  return MS::kSuccess;
}

STANDIN_DAG_FUNCTION_SET(MFnManip3D, MFn::kManipulator3D)
MEulerRotation MFnManip3D::rotateXYZValue(unsigned index, MStatus* status) {
  return ok(status, MEulerRotation(valueOf(Handle::kRotate, index)));
}

STANDIN_DAG_FUNCTION_SET(MFnFreePointTriadManip, MFn::kFreePointTriadManip)
unsigned MFnFreePointTriadManip::pointIndex(MStatus* status) const {
  return ok(status, kFirstIndex + handleOf(*this).kind);
}
MStatus MFnFreePointTriadManip::setPoint(const MPoint& point) {
  return setValue(*this, {point.x, point.y, point.z});
}

STANDIN_DAG_FUNCTION_SET(MFnRotateManip, MFn::kRotateManip)
unsigned MFnRotateManip::rotationIndex(MStatus* status) const {
  return ok(status, kFirstIndex + handleOf(*this).kind);
}
MStatus MFnRotateManip::setInitialRotation(const MEulerRotation& turn) {
  return setValue(*this, xyzOf(turn));
}
MStatus MFnRotateManip::setRotateMode(RotateMode mode) {
  if (mode != kObjectSpace) refuse("a rotate handle that is not in object space");
  return MS::kSuccess;
}
MStatus MFnRotateManip::setRotationCenter(const MPoint& centre) {
  handleOf(*this).origin = {centre.x, centre.y, centre.z};
  return MS::kSuccess;
}

STANDIN_DAG_FUNCTION_SET(MFnScaleManip, MFn::kScaleManip)
unsigned MFnScaleManip::scaleIndex(MStatus* status) const {
  return ok(status, kFirstIndex + handleOf(*this).kind);
}
MStatus MFnScaleManip::setInitialScale(const MVector& factors) { return setValue(*this, factors); }
MStatus MFnScaleManip::setOrientation(const MEulerRotation& turn) { return setRotation(turn); }
MStatus MFnScaleManip::setOrientationMode(ScaleOrientationMode mode) {
  if (mode != kArbitraryOrientation) refuse("a scale handle that ignores its orientation");
  return MS::kSuccess;
}

MEulerRotation::MEulerRotation() : MEulerRotation(MVector(0, 0, 0)) {}
MEulerRotation::MEulerRotation(const MVector& angles, RotationOrder its_order)
    : x(angles.x), y(angles.y), z(angles.z), order(its_order) {}
MEulerRotation::MEulerRotation(const MEulerRotation&) = default;
MEulerRotation::~MEulerRotation() = default;
MEulerRotation& MEulerRotation::operator=(const MEulerRotation&) = default;
MEulerRotation& MEulerRotation::reorderIt(RotationOrder wanted) {
  if (wanted != order) refuse("to change the order of angles");
  return *this;
}
