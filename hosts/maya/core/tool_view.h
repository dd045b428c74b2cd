// All that the tools ask of Maya's user interface. The plug-in implements it on a context and its
// manipulator, and the tests on plain data.
#pragma once

#include "core/stroke.h"

namespace jostle::maya {

class ToolView {
 public:
  virtual ~ToolView() = default;

  virtual Selected selected() = 0;
  /// What the view under the artist's hand shows, if Isolate Select is on there.
  virtual std::optional<std::vector<Path>> isolated() = 0;
  /// Brings the keys and the snapping up to date. Neither a handle's events nor an idle mouse tell of them.
  virtual void readKeys(Tool tool, Pointer& pointer) = 0;
  /// While a file is being read, nothing in the scene may be.
  virtual bool isReadingFile() = 0;
  virtual bool isPlaying() = 0;

  /// Makes a new handle at the frame's origin, along its axes. There must be none already.
  virtual void makeHandle(Tool tool, const Matrix4& frame) = 0;
  /// Stands the handle there, and asks it to go back to its value at rest.
  virtual void standHandle(const Matrix4& frame) = 0;
  virtual void deleteHandle() = 0;
  /// Notes for Check Installation that the handle would not go back to rest.
  virtual void notePutBackFailed() {}
  /// As HandleReader takes it. Throws InputError if Maya will not say.
  virtual Vec3 handleValue() = 0;
  /// From now on, a change to this object's place or pivots must lead to ToolState::sceneChanged. An empty
  /// path ends that.
  virtual void watch(const Path& lead) = 0;
  /// Lets Maya's own tool take over while components are selected.
  virtual void handOver(Tool tool) = 0;

  /// Puts an edit that has been applied in the undo queue. If it cannot, it takes the edit back and throws.
  virtual void enqueue(Edit edit) = 0;
  /// Whatever enters the undo queue between these two is one step.
  virtual void openStep() = 0;
  virtual void closeStep() = 0;
  /// Runs the work with a progress bar, which appears only if the work reports to it.
  virtual void withProgress(const std::function<void(const Progress&)>& work) = 0;
  virtual void redraw() = 0;
  virtual void redrawWhenIdle() = 0;
  /// Stores the options, and shows them in Tool Settings.
  virtual void optionsChanged() = 0;
};

}  // namespace jostle::maya
