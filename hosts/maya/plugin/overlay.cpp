#include "plugin/overlay.h"

#include <maya/MColor.h>
#include <maya/MPoint.h>

#include "core/algebra.h"
#include "plugin/support.h"

namespace jostle::maya {
namespace {

constexpr short kMarkPixels = 24;

MPoint toPoint(Vec3 point) { return {point.x, point.y, point.z}; }

/// Draws lines with a dot at the start of each. Only what mesh() draws shows through other things.
void drawPins(MHWRender::MUIDrawManager& draw, const MPointArray& ends) {
  if (ends.length() == 0) return;
  MPointArray starts;
  for (unsigned k = 0; k < ends.length(); k += 2) starts.append(ends[k]);
  draw.mesh(MHWRender::MUIDrawManager::kLines, ends);
  draw.mesh(MHWRender::MUIDrawManager::kPoints, starts);
}

}  // namespace

Overlay::Overlay(const Feedback& feedback, const M3dView& view) : message_(toMaya(feedback.message)) {
  for (const Vec3 corner : feedback.tint) tint_.append(toPoint(corner));
  for (const Contact& contact : feedback.contacts) {
    const MPoint point = toPoint(contact.point);
    short x = 0, y = 0;
    if (!view.worldToView(point, x, y)) continue;
    MPoint origin;
    MVector ray;
    view.viewToWorld(static_cast<short>(x + kMarkPixels), y, origin, ray);
    marks_.append(point);
    marks_.append(toPoint(contact.point + contact.normal * ((point - origin) ^ ray.normal()).length()));
  }
  if (feedback.disc) {
    for (const Vec3 end : outlineOf(*feedback.disc)) disc_.append(toPoint(end));
  }
  if (!feedback.plumb) return;
  plumb_.append(toPoint(feedback.plumb->foot));
  plumb_.append(toPoint(feedback.plumb->top));
}

void Overlay::draw(MHWRender::MUIDrawManager& draw) const {
  using Manager = MHWRender::MUIDrawManager;
  draw.beginDrawable(Manager::kNonSelectable);
  draw.setPointSize(7);
  draw.setLineWidth(2);
  if (message_.length() > 0) {
    draw.setColor(MColor(1.0F, 0.75F, 0.4F));
    draw.setFontSize(Manager::kDefaultFontSize);
    draw.text2d(MPoint(80, 60), message_);  // clear of the view's axes
  }
  draw.beginDrawInXray();
  draw.setColor(MColor(1.0F, 0.2F, 0.1F, 0.25F));
  if (tint_.length() > 0) draw.mesh(Manager::kTriangles, tint_);
  draw.setColor(MColor(1.0F, 0.45F, 0.1F));
  drawPins(draw, marks_);
  draw.setColor(MColor(0.4F, 0.8F, 1.0F));
  drawPins(draw, plumb_);
  if (disc_.length() > 0) draw.mesh(Manager::kLines, disc_);
  draw.endDrawInXray();
  draw.endDrawable();
}

}  // namespace jostle::maya
