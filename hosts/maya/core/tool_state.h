// The state machine of the Place, Move, Rotate and Scale tools and the brush. Maya's events may come in
// any order. Whatever the order, the handle is never deleted while it is held, every press starts a stroke,
// each stroke is at most one undo step, and one that is cancelled leaves nothing behind.
//
// A call that throws has cancelled the stroke.
#pragma once

#include "core/brush.h"
#include "core/handle_keeper.h"
#include "core/middle_button.h"
#include "core/typed.h"

namespace jostle::maya {

class ToolState {
 public:
  ToolState(Host& host, ToolView& view, Options& options, History& history)
      : host_(host), view_(view), options_(options), history_(history), handle_(host, view) {}

  [[nodiscard]] Tool tool() const { return tool_; }
  /// A stroke in progress goes on as the tool that began it.
  void setTool(Tool tool);
  void activate();
  /// Cancels any stroke, and deletes the handle.
  void deactivate();

  // The handle's own mouse events.
  void pressHandle();
  void dragHandle();
  void releaseHandle();

  // The tool's own mouse events. Each is for Maya's selecting unless hasMouse() holds: after a press, and
  // before a drag or a release.
  void press(const Pointer& pointer);
  void drag(const Pointer& pointer);
  void release();
  /// The mouse has moved with its buttons up.
  void hover(const Pointer& pointer);
  /// While the radius key is down, a drag resizes the brush.
  void setResizing(bool is_resizing) { is_resizing_ = is_resizing; }
  [[nodiscard]] bool hasMouse() const { return holder_ == Holder::kTool; }
  [[nodiscard]] bool isHeld() const { return holder_ != Holder::kNobody; }

  // Each of these returns false if the tool has no use for it.
  bool escape();
  bool enter();
  bool type(const Typed& typed);

  /// With the button down, this reads a value that came late and goes on with an unfinished solve. With the
  /// button up, it keeps the handle in its place. Otherwise it asks nothing of Maya.
  void idle();

  // These come in the middle of other commands, so they only take note.
  /// The selection, its place, the time or an option has changed.
  void sceneChanged() {
    handle_.invalidate();
    cursor_is_stale_ = true;
  }
  /// Maya has undone or redone something, perhaps to what a stroke is moving.
  void undone();
  /// Maya has deleted the handle.
  void handleGone();

  /// Takes back any stroke now, because the scene is about to be closed or edited by something else.
  void interrupt();

  /// Of the stroke in progress, or of the brush under the mouse.
  [[nodiscard]] const Feedback& feedback() const { return feedback_; }

 private:
  /// Whose events the button that is down gives. A stroke may end before the button comes up.
  enum class Holder { kNobody, kHandle, kTool };

  template <class Work>
  void exclusively(const Work& work);
  std::unique_ptr<Stroke> strokeFor(const Pointer& press);
  const BrushCursor& cursor();
  bool follow();
  void show();
  void finish();
  void cancel();
  void putHandleBack();
  void closeStep();
  void toggle(bool& option, const char* label);

  Host& host_;
  ToolView& view_;
  Options& options_;
  History& history_;
  HandleKeeper handle_;

  Tool tool_ = Tool::kMove;
  Holder holder_ = Holder::kNobody;
  std::unique_ptr<Stroke> stroke_;
  /// The tool that began the stroke, and where its handle stood.
  Tool stroke_tool_ = Tool::kMove;
  Matrix4 stroke_frame_ = kIdentity;
  Pointer pointer_;
  HandlePart last_part_{};
  Feedback feedback_;
  std::optional<BrushCursor> cursor_;
  bool cursor_is_stale_ = false;
  bool is_resizing_ = false;
  std::string refusal_shown_;
  bool busy_ = false;
  /// The tool has heard a release since the handle was pressed, so the handle is free even if it heard none.
  bool button_came_up_ = false;
  /// The stroke must end at the next chance, without undoing what has been done to the scene meanwhile.
  bool overtaken_ = false;
  bool step_is_open_ = false;
};

}  // namespace jostle::maya
