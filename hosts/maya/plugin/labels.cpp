#include "plugin/labels.h"

#include <maya/MColor.h>
#include <maya/MDoubleArray.h>
#include <maya/MFnArrayAttrsData.h>
#include <maya/MFnTypedAttribute.h>
#include <maya/MPoint.h>
#include <maya/MUIDrawManager.h>
#include <maya/MUserData.h>
#include <maya/MVectorArray.h>

#include <algorithm>

#include "plugin/support.h"

namespace jostle::maya {
namespace {

constexpr const char* kInput = "inPoints";
/// More could not be read, and would stall the viewport.
constexpr unsigned kMostLabels = 2000;

struct Labels : MUserData {
  /// A hidden fish is left out, so a fish's place in the list is not its id.
  std::vector<std::pair<int, MPoint>> points;
};

class Drawing : public MHWRender::MPxDrawOverride {
 public:
  explicit Drawing(const MObject& node) : MPxDrawOverride(node, nullptr) {}

  [[nodiscard]] MHWRender::DrawAPI supportedDrawAPIs() const override { return MHWRender::kAllDevices; }
  [[nodiscard]] bool hasUIDrawables() const override { return true; }

  MUserData* prepareForDraw(const MDagPath& path, const MDagPath& /*camera*/,
                            const MHWRender::MFrameContext& /*context*/, MUserData* old) override {
    auto* labels = static_cast<Labels*>(old);
    guarded([&] {
      if (labels == nullptr) labels = new Labels;
      labels->points.clear();
      MObject data = plugOf(path.node(), kInput).asMObject();
      if (data.isNull()) return;
      MFnArrayAttrsData arrays(data);
      const MVectorArray positions = arrays.getVectorData("position");
      const MDoubleArray ids = arrays.getDoubleData("id");
      for (unsigned k = 0; k < std::min({positions.length(), ids.length(), kMostLabels}); ++k)
        labels->points.emplace_back(static_cast<int>(ids[k]), MPoint(positions[k]));
    });
    return labels;
  }

  void addUIDrawables(const MDagPath& /*path*/, MHWRender::MUIDrawManager& draw,
                      const MHWRender::MFrameContext& /*context*/, const MUserData* data) override {
    if (data == nullptr) return;
    draw.beginDrawable();
    draw.setColor(MColor(1.0F, 1.0F, 0.4F));
    for (const auto& [id, point] : static_cast<const Labels*>(data)->points) {
      MString text;
      text += id;
      draw.text(point, text);
    }
    draw.endDrawable();
  }
};

}  // namespace

MStatus LabelsNode::initialize() {
  MFnTypedAttribute attribute;
  const MObject input = attribute.create(kInput, "jpts", MFnData::kDynArrayAttrs);
  attribute.setStorable(false);
  return addAttribute(input);
}

MHWRender::MPxDrawOverride* LabelsNode::createDrawing(const MObject& node) { return new Drawing(node); }

}  // namespace jostle::maya
