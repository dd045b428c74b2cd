// Maya's own move, rotate or scale handle in a container that is connected to no plug. The active tool hears
// its press, drag and release, reads its value, and writes the scene itself.
#pragma once

#include <maya/MPxManipContainer.h>

#include "core/tool_state.h"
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

  /// Stands the handle at the frame's origin, along its axes, with its value at rest.
  void standAt(const Matrix4& frame);
  /// As HandleReader takes it. Throws InputError if Maya will not say.
  Vec3 value();

  MStatus createChildren() override;
  MStatus doPress() override;
  MStatus doDrag() override;
  MStatus doRelease() override;
  void preDrawUI(const M3dView& view) override;
  void drawUI(MHWRender::MUIDrawManager& draw, const MHWRender::MFrameContext& context) const override;

 private:
  MStatus read(Vec3& value);
  MStatus tell(const char* word, void (ToolState::*event)());

  Tool tool_;
  MDagPath child_;
  Overlay overlay_;
  /// The trace uses these to tell a value that came with an event from one that came after it.
  bool is_in_event_ = false;
  std::optional<Vec3> dragged_to_;
};

}  // namespace jostle::maya
