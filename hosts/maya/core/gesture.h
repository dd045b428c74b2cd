// One move, turn, scaling or placing of the selection, from press to release. It previews by writing channels
// directly, and ends as one Edit.
#pragma once

#include "core/copies.h"
#include "core/feedback.h"
#include "core/grab.h"
#include "core/originals.h"
#include "jostle/query.h"

namespace jostle::maya {

class Gesture {
 public:
  /// `only` is what an isolated view shows. With no pivot, it is the centre of the selection's box. Throws
  /// InputError if nothing is selected.
  Gesture(Host& host, std::span<const Path> selection, Tool tool, const Options& options,
          std::optional<Vec3> pivot, const std::optional<std::vector<Path>>& only = {});
  Gesture(const Gesture&) = delete;
  Gesture& operator=(const Gesture&) = delete;
  Gesture(Gesture&&) = delete;
  Gesture& operator=(Gesture&&) = delete;
  /// Unless it was finished, it puts everything back.
  ~Gesture();

  /// Before the first event of a move: the selection is a duplicate of these, and stands in their place.
  void startFrom(std::span<const Path> originals) { originals_.emplace(workspace_, originals); }

  /// Spends at most the time budget. Call it again with the same wish while the mouse is idle: it goes on
  /// if there is work left. Returns whether it did anything.
  bool play(const Wish& wish);
  /// Completes the solve, settles if that is asked for, writes any recording, and says if it fell short.
  /// If `progress` cancels the solve, it throws Cancelled.
  Edit finish(const Progress& progress = {});

  /// Something else has edited the scene meanwhile. When the gesture is taken back, that edit will stay.
  void yieldToOtherEdits();

  [[nodiscard]] const DragResult& result() const { return result_; }
  /// Why Maya cannot hold the latest pose, if it cannot. The last one that it could hold is still shown.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }
  [[nodiscard]] std::vector<Path> touched() const { return pathsOf(result_.contacts); }
  /// What to draw and say after the latest event.
  const Feedback& feedback();
  /// The selection, and where it started.
  [[nodiscard]] Stride stride() const;
  /// Where the lead object's rotate pivot is now.
  [[nodiscard]] Vec3 leadPivot() const;
  /// What a ray meets first, other than the selection and its load.
  [[nodiscard]] std::optional<RayHit> surfaceUnder(const Ray& ray) const;

 private:
  [[nodiscard]] bool usesEachPivot() const;
  void grab(const std::vector<Vec3>& within);
  void expectTurn(const Wish& wish);
  [[nodiscard]] std::vector<Path> pathsOf(std::span<const Contact> contacts) const;
  /// The contacts that a blocked event is stopped by.
  [[nodiscard]] std::vector<Contact> stops() const;
  [[nodiscard]] std::string shortfall() const;
  void record();

  Host& host_;
  Tool tool_;
  Options options_;
  std::optional<Vec3> pivot_;
  Workspace workspace_;
  std::optional<Originals> originals_;
  std::unique_ptr<Solver> solver_;
  std::optional<Wish> wish_;
  DragResult result_;
  /// Names the channel whose limit holds the latest event back, if one does.
  std::string limit_;
  bool fell_short_ = false;
  std::string refusal_;
  Feedback feedback_;
  /// The objects that the feedback's tint is of.
  std::vector<Path> tinted_;
  bool finished_ = false;
};

}  // namespace jostle::maya
