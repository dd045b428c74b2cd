// Maya's own move, rotate or scale handle in a container that is connected to no plug. The active tool hears
// its press, drag and release, reads its value, and writes the scene itself.
#pragma once

#include <maya/MPxManipContainer.h>

#include "core/options.h"
#include "plugin/overlay.h"

namespace jostle::maya {

class Handles : public MPxManipContainer {
 public:
  /// The node types, by Tool.
  static constexpr std::array<const char*, 3> kTypeNames{"jostleMoveManip", "jostleRotateManip",
                                                         "jostleScaleManip"};

  explicit Handles(Tool tool) : tool_(tool) {}
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  Handles(Handles&&) = delete;
  Handles& operator=(Handles&&) = delete;
  ~Handles() override;

  /// Once only: stands the handle at the frame's origin, along its axes. `node` is any node of the scene.
  void standAt(const Matrix4& frame, const MObject& node);
  /// As HandleReader takes it.
  Vec3 value();

  MStatus createChildren() override;
  MStatus connectToDependNode(const MObject& node) override;
  MManipData plugToManipConversion(unsigned index) override;
  MStatus doPress() override;
  MStatus doDrag() override;
  MStatus doRelease() override;
  void preDrawUI(const M3dView& view) override;
  void drawUI(MHWRender::MUIDrawManager& draw, const MHWRender::MFrameContext& context) const override;

 private:
  Tool tool_;
  MDagPath child_;
  Matrix4 frame_ = kIdentity;
  Overlay overlay_;
};

}  // namespace jostle::maya
