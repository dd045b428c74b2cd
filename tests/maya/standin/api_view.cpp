// The view, what the tools draw in it, and the MEL that tells of the keys and the snapping.
#include <maya/M3dView.h>
#include <maya/MColor.h>
#include <maya/MPointArray.h>
#include <maya/MPxManipContainer.h>
#include <maya/MUIDrawManager.h>

#include "standin/api.h"
#include "standin/tools.h"

using namespace standin;
using MHWRender::MUIDrawManager;

namespace {

constexpr double kPixelsToACentimetre = 10, kMiddlePixel = 500, kEyeHeight = 100;

Words wordFor(bool on) { return {on ? "1" : "0"}; }

void requireQuery(Line& line) {
  if (!line.flag("-query")) refuse("an edit of Maya's own settings");
}

MelCommand stepSnap(const std::string& context, double step) {
  return [=](Line& line) {
    requireQuery(line);
    if (line.objects() != Words{context}) throw MelError("There is no such context.");
    return line.flag("-snap")        ? wordFor(tools().step_snap)
           : line.flag("-snapValue") ? Words{toWord(step)}
                                     : Words{};
  };
}

const Mel kMoveContext("manipMoveContext", stepSnap("Move", 1));
const Mel kRotateContext("manipRotateContext", stepSnap("Rotate", 15));
const Mel kScaleContext("manipScaleContext", stepSnap("Scale", 0.5));

const Mel kGetModifiers("getModifiers", [](Line& /*line*/) {
  return Words{std::to_string((tools().shift ? 1 : 0) + (tools().control ? 4 : 0))};
});

const Mel kSnapMode("snapMode", [](Line& line) {
  requireQuery(line);
  return wordFor(line.flag("-grid") ? tools().snaps_to_grid : line.flag("-point") && tools().snaps_to_points);
});

/// Main lines are ten units apart, with five divisions.
const Mel kGrid("grid", [](Line& line) {
  requireQuery(line);
  return line.flag("-spacing") ? Words{"10"} : line.flag("-divisions") ? Words{"5"} : Words{};
});

short pixelOf(double centimetres) {
  return static_cast<short>(std::lround(kMiddlePixel + kPixelsToACentimetre * centimetres));
}

/// Refuses unless a drawable is open.
void requireDrawable(MUIDrawManager& draw) { draw.setColor(MColor(0.0F, 0.0F, 0.0F)); }

}  // namespace

void standin::pointAt(double x, double z) {
  tools().x = pixelOf(x);
  tools().y = pixelOf(-z);
}

void standin::drawView() {
  tools().drawn = {};
  auto& draw = opaque<MUIDrawManager>();
  const auto& frame = opaque<MHWRender::MFrameContext>();
  if (const Handle* handle = shownHandle()) {
    auto& container = static_cast<MPxManipContainer&>(*handle->container->user);
    container.preDrawUI(M3dView::active3dView());
    container.drawUI(draw, frame);
  }
  const bool has_feedback = tools().held == Tools::kNothing || maya().unknowns.feedback_drawn_in_drag;
  if (tools().current != nullptr && has_feedback) tools().current->tool->drawFeedback(draw, frame);
}

M3dView::M3dView() : fPtr(nullptr), fXorDrawPtr(nullptr) {}
M3dView::~M3dView() = default;
M3dView M3dView::active3dView(MStatus* status) {
  requireMainThread("the view");
  report(status, !maya().batch);
  return {};
}
MStatus M3dView::scheduleRefresh() {
  maya().idle_tasks.emplace_back(drawView);
  return MS::kSuccess;
}
MStatus M3dView::refresh(bool /*all*/, bool /*force*/) {
  drawView();
  return MS::kSuccess;
}

MStatus M3dView::viewToWorld(short x, short y, MPoint& origin, MVector& direction) const {
  origin = MPoint((x - kMiddlePixel) / kPixelsToACentimetre, kEyeHeight,
                  (kMiddlePixel - y) / kPixelsToACentimetre);
  direction = MVector(0, -1, 0);
  return MS::kSuccess;
}
MStatus M3dView::viewToWorld(short x, short y, MPoint& near_point, MPoint& far_point) const {
  MVector direction;
  viewToWorld(x, y, near_point, direction);
  far_point = MPoint(near_point.x, -kEyeHeight, near_point.z);
  return MS::kSuccess;
}
bool M3dView::worldToView(const MPoint& point, short& x, short& y, MStatus* status) const {
  x = pixelOf(point.x);
  y = pixelOf(-point.z);
  return ok(status, x >= 0 && y >= 0 && std::max(x, y) < 2 * kMiddlePixel);
}

void MUIDrawManager::beginDrawInXray() { requireDrawable(*this); }
void MUIDrawManager::endDrawInXray() { requireDrawable(*this); }
void MUIDrawManager::setFontSize(unsigned /*size*/) { requireDrawable(*this); }
void MUIDrawManager::setLineWidth(float /*width*/) { requireDrawable(*this); }
void MUIDrawManager::setPointSize(float /*size*/) { requireDrawable(*this); }
void MUIDrawManager::text2d(const MPoint& /*point*/, const MString& words, TextAlignment /*alignment*/,
                            const int* /*size*/, const MColor* /*background*/, bool /*dynamic*/) {
  requireDrawable(*this);
  tools().drawn.messages.push_back(textOf(words));
}
void MUIDrawManager::mesh(Primitive mode, const MPointArray& points, const MVectorArray* /*normals*/,
                          const MColorArray* /*colours*/, const MUintArray* /*indices*/,
                          const MPointArray* /*coordinates*/) {
  requireDrawable(*this);
  const unsigned corners = mode == kTriangles ? 3 : mode == kLines ? 2 : 1;
  if (points.length() == 0 || points.length() % corners != 0)
    refuse("a mesh to draw that is empty or not whole");
  if (mode == kTriangles) tools().drawn.triangles += points.length() / 3;
  if (mode == kLines) tools().drawn.lines += points.length() / 2;
}
