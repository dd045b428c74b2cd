// Draw overrides, and as much of the draw manager as the labels use.
#include <maya/MPxDrawOverride.h>
#include <maya/MUIDrawManager.h>
#include <maya/MUserData.h>

#include <utility>

#include "standin/api.h"

using namespace standin;
using MHWRender::MPxDrawOverride;
using MHWRender::MUIDrawManager;

namespace {

struct Canvas {
  bool open = false;
  std::vector<Label> labels;
};

Canvas& openCanvas() {
  auto& canvas = maya().part<Canvas>();
  if (!canvas.open) refuse("drawing outside beginDrawable and endDrawable");
  return canvas;
}

}  // namespace

std::vector<Label> standin::drawLocator(const Path& path) {
  const std::unique_ptr<MPxDrawOverride> drawing(
      maya().draw_overrides.at(path.back()->type->classification)(wrap(path.back())));
  if (drawing->supportedDrawAPIs() != MHWRender::kAllDevices || !drawing->hasUIDrawables())
    refuse("a draw override that some viewport would not draw");
  std::unique_ptr<MUserData> data;
  for (int frame = 0; frame < 2; ++frame) {
    maya().part<Canvas>() = {};
    const auto& context = opaque<MHWRender::MFrameContext>();
    MUserData* next = drawing->prepareForDraw(wrap(path), {}, context, data.get());
    if (next != data.get()) data.reset(next);
    drawing->addUIDrawables(wrap(path), opaque<MUIDrawManager>(), context, data.get());
    if (maya().part<Canvas>().open) refuse("a drawable that never ends");
  }
  return maya().part<Canvas>().labels;
}

MUserData::MUserData() : fDeleteAfterUse(false) {}
MUserData::~MUserData() = default;

MPxDrawOverride::MPxDrawOverride(const MObject& /*node*/, GeometryDrawOverrideCb callback, bool always_dirty)
    : fCallback(callback), fIsAlwaysDirty(always_dirty) {}
MPxDrawOverride::~MPxDrawOverride() = default;

void MUIDrawManager::beginDrawable(Selectability /*selectability*/, unsigned /*name*/) {
  if (std::exchange(maya().part<Canvas>().open, true)) refuse("a drawable inside another");
}
void MUIDrawManager::endDrawable() { openCanvas().open = false; }
void MUIDrawManager::setColor(const MColor& /*color*/) { openCanvas(); }
void MUIDrawManager::text(const MPoint& point, const MString& words, TextAlignment /*alignment*/,
                          const int* /*size*/, const MColor* /*background*/, bool /*dynamic*/) {
  openCanvas().labels.push_back({MVector(point.x, point.y, point.z), textOf(words)});
}
