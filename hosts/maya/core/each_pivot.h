// Turns or scales each selected object about its own pivot. A scene has one drag at a time, so each wish is
// played from the grab on one object after another.
//
// The first round leaves the objects blind to each other, as if they all turned at once. If any two then
// cross, a second round starts afresh, in which each collides with the rest as they then stand.
#pragma once

#include "core/grab.h"

namespace jostle::maya {

class EachPivot : public Solver {
 public:
  EachPivot(Workspace& workspace, Tool tool, const Options& options);

  /// If time runs out between two objects, the next call finishes that wish before it starts another. The
  /// result is that of the first object that fell short, or else the lead's, with the contacts of all.
  Solved solve(const Wish& wish) override;
  void cancel() override;
  void setTimeBudget(double seconds) override { budget_ = seconds; }
  /// It holds the drag of the one object whose result was given.
  [[nodiscard]] std::vector<std::uint8_t> recording() const override { return recording_; }
  [[nodiscard]] bool isWhole() const override { return next_ == 0 && is_first_round_; }

 private:
  void playOn(std::size_t index);
  void playNext();
  [[nodiscard]] bool doAnyCross() const;

  Workspace& workspace_;
  Tool tool_;
  Options options_;
  double budget_;
  /// For each selected object, what rests on it alone.
  std::vector<std::vector<const Held*>> loads_;
  std::vector<std::pair<ObjectId, Matrix4>> grabbed_;

  Wish playing_;
  std::size_t next_ = 0;
  bool is_first_round_ = true;
  Solved solved_;
  std::vector<std::uint8_t> recording_;
};

/// The world axis that is to `own` what `axis` is to `lead`.
Vec3 ownAxis(Vec3 axis, const Mover& lead, const Mover& own);

}  // namespace jostle::maya
