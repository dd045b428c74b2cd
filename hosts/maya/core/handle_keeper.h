// Keeps a tool's handle standing at the selection. One handle serves drag after drag, so that it remembers
// which of its parts was used last. Maya does not promise that a handle can be put back to rest, so that is
// checked, and one that will not is replaced.
#pragma once

#include "core/tool_view.h"

namespace jostle::maya {

/// It must not be updated or removed while the handle is held.
class HandleKeeper {
 public:
  HandleKeeper(Host& host, ToolView& view) : host_(host), view_(view) {}

  /// The handle may have to move. This touches nothing, so any callback may call it.
  void invalidate() { stale_ = true; }
  [[nodiscard]] bool needsUpdate() const { return stale_ || unchecked_; }
  /// Makes, moves, checks or deletes the handle, whichever is due.
  void update(Tool tool, const Options& options);
  /// Stands the handle there, at rest. This is safe inside the handle's own events, where deleting it is not.
  void stand(const Matrix4& frame);
  void remove();
  /// Maya has deleted the handle.
  void forget();
  /// The handle has been pressed, and so must be put back.
  void notePress() { pressed_since_ = stale_ = true; }

  /// The tool that the handle is for, if there is a handle.
  [[nodiscard]] std::optional<Tool> tool() const { return tool_; }
  [[nodiscard]] const Matrix4& frame() const { return frame_; }
  /// The value that a drag which starts now counts from.
  Vec3 valueAtPress();

 private:
  void make(Tool tool, const Matrix4& frame);
  bool isAtRest();

  Host& host_;
  ToolView& view_;
  std::optional<Tool> tool_;
  Matrix4 frame_ = kIdentity;
  bool stale_ = true;
  bool pressed_since_ = false;
  /// It has been stood again, and nobody has looked whether that put its value back.
  bool unchecked_ = false;
};

}  // namespace jostle::maya
