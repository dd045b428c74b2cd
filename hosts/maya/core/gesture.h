// One move, turn or scaling of the selection, from press to release. It previews by writing channels
// directly, and ends as one Edit.
#pragma once

#include "core/handle.h"
#include "core/workspace.h"

namespace jostle::maya {

class Gesture {
 public:
  /// `only` is what an isolated view shows. Throws InputError if nothing is selected.
  Gesture(Host& host, std::span<const Path> selection, Tool tool, const Options& options, Vec3 pivot,
          const std::optional<std::vector<Path>>& only = {});
  Gesture(const Gesture&) = delete;
  Gesture& operator=(const Gesture&) = delete;
  Gesture(Gesture&&) = delete;
  Gesture& operator=(Gesture&&) = delete;
  /// Unless it was finished, it puts everything back.
  ~Gesture();

  /// Spends at most the time budget. Call it again with the same wish while the mouse is idle: it goes on
  /// if there is work left. Returns whether it did anything.
  bool play(const Wish& wish);
  /// Completes the solve, settles if that is asked for, and writes any recording.
  Edit finish(const Progress& progress = {});

  [[nodiscard]] const DragResult& result() const { return result_; }
  /// Why Maya cannot hold the latest pose, if it cannot. The last one that it could hold is still shown.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }
  [[nodiscard]] std::vector<Path> touched() const;

 private:
  void grab(const std::vector<Vec3>& within);
  void record();

  Host& host_;
  Tool tool_;
  Options options_;
  Vec3 pivot_;
  Workspace workspace_;
  std::optional<Drag> drag_;
  std::optional<Wish> wish_;
  DragResult result_;
  std::string refusal_;
  bool finished_ = false;
};

}  // namespace jostle::maya
