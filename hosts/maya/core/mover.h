// One transform or prim that may move: what the engine must know of it, and the way back to its channels.
#pragma once

#include "core/host.h"
#include "core/options.h"
#include "jostle/drag.h"

namespace jostle::maya {

class Mover {
 public:
  /// Throws InputError if no channels could place it.
  explicit Mover(std::shared_ptr<Object> object);

  [[nodiscard]] const std::shared_ptr<Object>& object() const { return object_; }
  [[nodiscard]] const Node& node() const { return object_->node(); }
  /// A world matrix that moves with it. The engine carries this along, and `solve` reads it back.
  [[nodiscard]] const Matrix4& frame() const { return frame_; }
  /// In the world, at the start.
  [[nodiscard]] Vec3 rotatePivot() const;
  [[nodiscard]] Vec3 scalePivot() const;
  [[nodiscard]] Vec3 pivotFor(Tool tool) const { return tool == Tool::kScale ? scalePivot() : rotatePivot(); }

  /// Its locked channels, if it has any. `pivot` is the one that the gesture turns or scales about.
  [[nodiscard]] std::optional<Locks> locks(Vec3 pivot) const;
  /// Whether the three channels from this one on have no lock and no limit.
  [[nodiscard]] bool isFree(int first_channel) const;
  /// Whether any of the three channels from this one on has a limit.
  [[nodiscard]] bool isLimited(int first_channel) const;
  [[nodiscard]] bool isFixed(int channel) const;
  /// Throws InputError unless Maya can copy it. `verb` is "poured", for example.
  void checkCanBeCopied(const std::string& verb) const;
  /// Also throws unless instances of it can be put anywhere.
  void checkCanBeInstanced(const std::string& verb) const;
  /// The offset, cut short where it would pass a translate limit.
  [[nodiscard]] Vec3 withinLimits(Vec3 offset) const;

  /// A gesture wants this turn since the start. If one rotate channel can give it, that channel counts on,
  /// even where a long jump would make other angles nearer.
  void expectTurn(Vec3 axis, double angle);
  /// The channels that give this frame if no lock or limit counts, with the angles nearest to `previous`.
  [[nodiscard]] Values freeValues(const Matrix4& frame, Vec3 previous) const;
  /// The values that give this frame. Throws InputError if Maya would not hold them.
  [[nodiscard]] Values solve(const Matrix4& frame) const;

  [[nodiscard]] const Values& start() const { return start_; }
  [[nodiscard]] const Values& shown() const { return shown_; }
  void show(const Values& values);
  /// Something else has edited the scene, which now holds `now`. The channels that it changed count as having
  /// started there, so that showing the start does not take that edit back.
  void keepOtherEdits(const Node& now);

 private:
  /// The rounding error of the translate channels for this frame.
  [[nodiscard]] double noiseAt(const Matrix4& frame) const;

  std::shared_ptr<Object> object_;
  Matrix4 parent_ = kIdentity;
  Matrix4 frame_ = kIdentity;
  Values start_{};
  Values shown_{};
  std::optional<Vec3> expected_angles_;
};

}  // namespace jostle::maya
