#include "plugin/handles.h"

#include <maya/M3dView.h>
#include <maya/MEulerRotation.h>
#include <maya/MFnFreePointTriadManip.h>
#include <maya/MFnRotateManip.h>
#include <maya/MFnScaleManip.h>
#include <maya/MPoint.h>
#include <maya/MUIDrawManager.h>

#include "core/algebra.h"
#include "core/euler.h"
#include "plugin/session.h"
#include "plugin/tool_context.h"
#include "plugin/trace.h"

namespace jostle::maya {

Handles::~Handles() {
  ToolContext* tool = session().tool;
  if (tool != nullptr && tool->view().letGoOf(*this)) tool->state().handleGone();
}

MStatus Handles::createChildren() {
  child_ = tool_ == Tool::kMove     ? addFreePointTriadManip("jostleMoveHandle", "point")
           : tool_ == Tool::kRotate ? addRotateManip("jostleRotateHandle", "rotation")
                                    : addScaleManip("jostleScaleHandle", "scale");
  return MS::kSuccess;
}

/// With no plug to connect, neither finishAddingManips nor connectToDependNode applies: both would fail.
void Handles::standAt(const Matrix4& frame) {
  trace("stand", column(frame, 3));
  const MVector pivot = toMaya(column(frame, 3));
  const MEulerRotation turn(toMaya(toEuler(frame)));
  if (tool_ == Tool::kMove) {  // its point is then in this space
    MFnFreePointTriadManip handle(child_);
    handle.setPoint(MPoint(0, 0, 0));
    handle.setRotation(turn);
    check(handle.setTranslation(pivot, MSpace::kWorld), "stand the handle");
  } else if (tool_ == Tool::kRotate) {
    MFnRotateManip handle(child_);
    handle.setRotateMode(MFnRotateManip::kObjectSpace);
    handle.setInitialRotation(turn);
    check(handle.setRotationCenter(MPoint(pivot)), "stand the handle");
  } else {
    MFnScaleManip handle(child_);
    handle.setInitialScale(MVector(1, 1, 1));
    handle.setOrientationMode(MFnScaleManip::kArbitraryOrientation);
    handle.setOrientation(turn);
    check(handle.setTranslation(pivot, MSpace::kWorld), "stand the handle");
  }
}

MStatus Handles::read(Vec3& value) {
  MStatus status;
  if (tool_ == Tool::kMove) {
    MPoint point;
    status = getConverterManipValue(MFnFreePointTriadManip(child_).pointIndex(), point);
    value = {point.x, point.y, point.z};
  } else if (tool_ == Tool::kRotate) {
    MFnRotateManip handle(child_);
    MEulerRotation turn;
    status = getConverterManipValue(handle.rotationIndex(), turn);
    if (!status) {
      trace("value-fallback");
      turn = handle.rotateXYZValue(handle.rotationIndex(), &status);
    }
    turn.reorderIt(MEulerRotation::kXYZ);
    value = {turn.x, turn.y, turn.z};
  } else {
    MVector factors;
    status = getConverterManipValue(MFnScaleManip(child_).scaleIndex(), factors);
    value = toVec3(factors);
  }
  return status;
}

Vec3 Handles::value() {
  Vec3 value;
  if (!read(value)) {
    trace("value-failed");
    throw InputError(
        "Maya would not give the handle's value; use the Place tool, and choose Jostle > Check Installation");
  }
  if (!is_in_event_ && dragged_to_ && *dragged_to_ != value) trace("late-value", dragged_to_ = value);
  return value;
}

/// Maya is always left to handle the event too, so that the handle follows the mouse.
MStatus Handles::tell(const char* word, void (ToolState::*event)()) {
  ToolContext* tool = session().tool;
  if (tool == nullptr || !tool->view().owns(*this)) return MS::kUnknownParameter;
  is_in_event_ = true;
  guarded([&] {
    dragged_to_.reset();
    if (Vec3 value; session().is_tracing) {
      const std::optional<Vec3> known = read(value) ? std::optional(value) : std::nullopt;
      trace(word, known);
      if (event == &ToolState::dragHandle) dragged_to_ = known;
    }
    (tool->state().*event)();
  });
  is_in_event_ = false;
  return MS::kUnknownParameter;
}

MStatus Handles::doPress() { return tell("handle-press", &ToolState::pressHandle); }
MStatus Handles::doDrag() { return tell("handle-drag", &ToolState::dragHandle); }
MStatus Handles::doRelease() { return tell("handle-release", &ToolState::releaseHandle); }

void Handles::preDrawUI(const M3dView& view) {
  ToolContext* tool = session().tool;
  guarded([&] { overlay_ = tool != nullptr ? Overlay(tool->state().feedback(), view) : Overlay(); });
}

void Handles::drawUI(MHWRender::MUIDrawManager& draw, const MHWRender::MFrameContext& /*context*/) const {
  overlay_.draw(draw);
}

}  // namespace jostle::maya
