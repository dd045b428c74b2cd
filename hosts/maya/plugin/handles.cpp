#include "plugin/handles.h"

#include <maya/M3dView.h>
#include <maya/MEulerRotation.h>
#include <maya/MFnFreePointTriadManip.h>
#include <maya/MFnNumericData.h>
#include <maya/MFnRotateManip.h>
#include <maya/MFnScaleManip.h>
#include <maya/MManipData.h>
#include <maya/MPoint.h>
#include <maya/MUIDrawManager.h>

#include "core/algebra.h"
#include "core/euler.h"
#include "plugin/session.h"
#include "plugin/tool_context.h"

namespace jostle::maya {
namespace {

/// Maya is always left to handle the event too, so that the handle follows the mouse.
MStatus tell(Handles& handles, void (ToolContext::*event)()) {
  ToolContext* tool = session().tool;
  if (tool != nullptr && tool->owns(handles)) (tool->*event)();
  return MS::kUnknownParameter;
}

}  // namespace

Handles::~Handles() {
  if (session().tool != nullptr) session().tool->forget(*this);
}

MStatus Handles::createChildren() {
  child_ = tool_ == Tool::kMove     ? addFreePointTriadManip("jostleMoveHandle", "point")
           : tool_ == Tool::kRotate ? addRotateManip("jostleRotateHandle", "rotation")
                                    : addScaleManip("jostleScaleHandle", "scale");
  return MS::kSuccess;
}

void Handles::standAt(const Matrix4& frame, const MObject& node) {
  frame_ = frame;
  connectToDependNode(node);
}

MStatus Handles::connectToDependNode(const MObject& node) {
  const MVector pivot = toMaya(column(frame_, 3));
  const MEulerRotation turn(toMaya(toEuler(frame_)));
  if (tool_ == Tool::kMove) {  // its point is then in this space
    MFnFreePointTriadManip handle(child_);
    handle.setRotation(turn);
    handle.setTranslation(pivot, MSpace::kWorld);
  } else if (tool_ == Tool::kRotate) {
    MFnRotateManip handle(child_);
    handle.setRotateMode(MFnRotateManip::kObjectSpace);
    handle.setInitialRotation(turn);
    handle.setRotationCenter(MPoint(pivot));
  } else {
    MFnScaleManip handle(child_);
    handle.setInitialScale(MVector(1, 1, 1));
    handle.setOrientationMode(MFnScaleManip::kArbitraryOrientation);
    handle.setOrientation(turn);
    addPlugToManipConversion(handle.scaleCenterIndex());
  }
  // With no plug connected these two may report a failure, which does no harm.
  finishAddingManips();
  MPxManipContainer::connectToDependNode(node);

  if (tool_ == Tool::kScale) {  // nor does Maya say whether it then runs a conversion
    MFnScaleManip handle(child_);
    MPoint centre;
    getConverterManipValue(handle.scaleCenterIndex(), centre);
    if (!MVector(centre).isEquivalent(pivot, 1e-6 * pivot.length()))
      handle.setTranslation(pivot, MSpace::kWorld);
  }
  return MS::kSuccess;
}

MManipData Handles::plugToManipConversion(unsigned /*index*/) {
  const Vec3 centre = column(frame_, 3);
  MFnNumericData numbers;
  const MObject data = numbers.create(MFnNumericData::k3Double);
  numbers.setData(centre.x, centre.y, centre.z);
  return {data};
}

Vec3 Handles::value() {
  if (tool_ == Tool::kMove) {
    MPoint point;
    getConverterManipValue(MFnFreePointTriadManip(child_).pointIndex(), point);
    return {point.x, point.y, point.z};
  }
  if (tool_ == Tool::kRotate) {
    MEulerRotation turn(toMaya(toEuler(frame_)));
    getConverterManipValue(MFnRotateManip(child_).rotationIndex(), turn);
    turn.reorderIt(MEulerRotation::kXYZ);
    return {turn.x, turn.y, turn.z};
  }
  MVector factors(1, 1, 1);
  getConverterManipValue(MFnScaleManip(child_).scaleIndex(), factors);
  return toVec3(factors);
}

MStatus Handles::doPress() { return tell(*this, &ToolContext::press); }
MStatus Handles::doDrag() { return tell(*this, &ToolContext::drag); }
MStatus Handles::doRelease() { return tell(*this, &ToolContext::release); }

void Handles::preDrawUI(const M3dView& view) {
  const ToolContext* tool = session().tool;
  guarded([&] { overlay_ = tool != nullptr ? Overlay(tool->feedback(), view) : Overlay(); });
}

void Handles::drawUI(MHWRender::MUIDrawManager& draw, const MHWRender::MFrameContext& /*context*/) const {
  overlay_.draw(draw);
}

}  // namespace jostle::maya
