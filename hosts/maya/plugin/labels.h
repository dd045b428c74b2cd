// The jostleLabels locator, which writes each fish's id beside it in the viewport.
#pragma once

#include <maya/MPxDrawOverride.h>
#include <maya/MPxLocatorNode.h>

namespace jostle::maya {

class LabelsNode : public MPxLocatorNode {
 public:
  static constexpr const char* kName = "jostleLabels";
  static constexpr const char* kClassification = "drawdb/geometry/jostleLabels";
  static void* create() { return new LabelsNode; }
  static MStatus initialize();
  static MHWRender::MPxDrawOverride* createDrawing(const MObject& node);

  [[nodiscard]] bool isBounded() const override { return false; }
};

}  // namespace jostle::maya
