// The Place, Move, Rotate and Scale tools and the pour brush, and the command that makes and sets them.
#pragma once

#include <maya/MPxContextCommand.h>
#include <maya/MPxSelectionContext.h>

#include "core/placer.h"
#include "core/pourer.h"
#include "plugin/support.h"

namespace jostle::maya {

class Handles;

class ToolContext : public MPxSelectionContext {
 public:
  ToolContext();
  ToolContext(const ToolContext&) = delete;
  ToolContext& operator=(const ToolContext&) = delete;
  ToolContext(ToolContext&&) = delete;
  ToolContext& operator=(ToolContext&&) = delete;
  ~ToolContext() override;

  [[nodiscard]] Tool tool() const { return tool_; }
  void setTool(Tool tool);
  /// The handle is made anew at the next chance.
  void invalidate() { stale_ = true; }
  /// Cancels any gesture, and removes the callbacks.
  void deactivate();

  /// Of the gesture in progress.
  [[nodiscard]] const Feedback& feedback() const { return feedback_; }

  // What the handle reports.
  [[nodiscard]] bool owns(const Handles& handles) const { return handles_ == &handles; }
  void forget(const Handles& handles);
  void press();
  void drag();
  void release();

  void toolOnSetup(MEvent& event) override;
  void toolOffCleanup() override;
  void abortAction() override;
  void completeAction() override;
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

 private:
  /// One at a time, since a progress bar or a command that the work runs may let a callback in. If the work
  /// throws, the gesture is cancelled.
  template <class Work>
  MStatus exclusively(const Work& work);
  void tick();
  void rebuild();
  bool follow();
  void toggle(bool& option, const char* label);
  void show(Gesture& gesture);
  bool takesPress(const MEvent& event);
  void followPointer();
  MStatus endPlacing();
  void dab(const MEvent& event);
  MStatus endStroke();
  void enqueue(Edit edit);
  void cancel();

  Tool tool_ = Tool::kMove;
  Callbacks callbacks_;
  bool busy_ = false;
  bool stale_ = true;
  int ticks_ = 0;

  Handles* handles_ = nullptr;
  Matrix4 frame_ = kIdentity;
  /// What the handle was made for. The lead is looked at now and then, since anything may move it.
  std::vector<Path> selection_;
  Matrix4 lead_frame_ = kIdentity;
  bool pressed_ = false;

  std::optional<HandleReader> reader_;
  std::optional<Gesture> gesture_;
  std::string refusal_shown_;
  Feedback feedback_;
  std::optional<Pourer> pourer_;
  std::optional<Placer> placer_;
  Pointer pointer_;
  /// The button is down, and its events are for the brush or the Place tool instead of Maya's selecting.
  bool has_mouse_ = false;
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
