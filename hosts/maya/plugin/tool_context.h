// The Place, Move, Rotate and Scale tools and the brush, and the command that makes and sets them. The
// context only passes Maya's events on to a ToolState.
#pragma once

#include <maya/MPxContextCommand.h>
#include <maya/MPxSelectionContext.h>

#include "core/tool_state.h"
#include "plugin/maya_view.h"

namespace jostle::maya {

class ToolContext : public MPxSelectionContext {
 public:
  ToolContext();
  ToolContext(const ToolContext&) = delete;
  ToolContext& operator=(const ToolContext&) = delete;
  ToolContext(ToolContext&&) = delete;
  ToolContext& operator=(ToolContext&&) = delete;
  ~ToolContext() override;

  ToolState& state() { return state_; }
  MayaView& view() { return view_; }
  void setTool(Tool tool);
  /// Cancels any gesture, and removes the handle and the callbacks.
  void deactivate();

  void toolOnSetup(MEvent& event) override;
  void toolOffCleanup() override;
  void abortAction() override;
  void completeAction() override;
  bool processNumericalInput(const MDoubleArray& values, const MIntArray& flags, bool is_absolute) override;
  [[nodiscard]] MSyntax::MArgType argTypeNumericalInput(unsigned index) const override;
  MStatus drawFeedback(MHWRender::MUIDrawManager& draw, const MHWRender::MFrameContext& frame) override;
  void getClassName(MString& name) const override { name = "jostleTool"; }
  MStatus doPress(MEvent& event) override;
  MStatus doDrag(MEvent& event) override;
  MStatus doRelease(MEvent& event) override;
  MStatus doPress(MEvent& event, MHWRender::MUIDrawManager& draw,
                  const MHWRender::MFrameContext& frame) override;
  MStatus doDrag(MEvent& event, MHWRender::MUIDrawManager& draw,
                 const MHWRender::MFrameContext& frame) override;
  MStatus doRelease(MEvent& event, MHWRender::MUIDrawManager& draw,
                    const MHWRender::MFrameContext& frame) override;
  MStatus doPtrMoved(MEvent& event) override;
  MStatus doPtrMoved(MEvent& event, MHWRender::MUIDrawManager& draw,
                     const MHWRender::MFrameContext& frame) override;

 private:
  // Each returns false if the event is for Maya's own selecting.
  bool takesPress(const MEvent& event);
  bool takesDrag(const MEvent& event);
  bool takesRelease();

  /// Returns false if the tool is not the brush.
  bool takesMove(const MEvent& event);
  void addCallbacks();
  MStatus drawOverlay(MHWRender::MUIDrawManager& draw);

  MayaView view_;
  ToolState state_;
  Callbacks callbacks_;
};

class ContextCommand : public MPxContextCommand {
 public:
  static constexpr const char* kName = "jostleContext";
  static void* create() { return new ContextCommand; }

  MPxContext* makeObj() override;
  MStatus appendSyntax() override;
  MStatus doEditFlags() override;
  MStatus doQueryFlags() override;

 private:
  ToolContext* context_ = nullptr;
};

}  // namespace jostle::maya
