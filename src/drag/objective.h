// The objective of one constrained move: what it is after, and which degrees of freedom it may use to get
// there.
#pragma once

#include <vector>

#include "contact/qp.h"
#include "drag/selection.h"

namespace jostle {

/// The problem at one pose, made linear. Steps are in units of length, weighted so that the nearest step
/// to `goal` is the best. The first three are translations.
struct Linearisation {
  /// The Jacobian: how a point, given by its arm from the pivot, moves for a unit of each degree of freedom.
  std::array<Affine, 6> jacobian;
  Step goal{};
  /// Limits on the degrees of freedom that turn or scale.
  std::array<HalfSpace, 6> bounds{};
  int bound_count = 0;
  /// The part of the way that is left for a turn or a scaling, which is degree 3.
  double way_left = 0;
  /// The radians for one unit of a degree of freedom that turns.
  double turn_rate = 0;
};

class Objective {
 public:
  enum class Kind {
    kShift,  ///< Translate toward the wanted offset.
    kTilt,   ///< Translate likewise, turning as contacts dictate and back again when they let go.
    kTurn,   ///< Get on with the wanted turn, translating as little as that takes.
    kGrow,   ///< Get on with the wanted scale, translating as little as that takes.
  };

  /// `axes` are the directions, at right angles, in which the selection may translate.
  Objective(Kind kind, const Selection& selection, const Pose& wanted, std::span<const Vec3> axes)
      : kind_(kind), selection_(selection), wanted_(wanted), axes_(axes) {
    JOSTLE_ASSERT(axes.size() <= 3);
  }

  [[nodiscard]] bool turns() const { return kind_ == Kind::kTilt || kind_ == Kind::kTurn; }
  [[nodiscard]] bool tilts() const { return kind_ == Kind::kTilt; }
  [[nodiscard]] bool isMet(const Pose& pose) const;
  /// Returns how far the pose is from the objective, in units of length.
  [[nodiscard]] double distance(const Pose& pose) const;
  /// Returns the linear problem at a pose that does not meet the objective. Its steps turn by at most
  /// `max_angle`.
  [[nodiscard]] Linearisation linearise(const Pose& pose, double max_angle) const;
  /// Returns the pose after a step, which is exactly the wanted one if only rounding would part them.
  [[nodiscard]] Pose apply(const Pose& pose, const Linearisation& linearisation, const Step& step) const;
  [[nodiscard]] Vec3 translation(const Step& step) const { return translationOf(axes_, step); }

 private:
  [[nodiscard]] Step offsetLeft(const Pose& pose) const {
    return stepAlong(axes_, wanted_.offset - pose.offset);
  }
  [[nodiscard]] double scaleLeft(const Pose& pose) const;
  void addTilt(const Pose& pose, double max_angle, Linearisation& linearisation) const;
  void addProgress(const Pose& pose, const Mat3& jacobian, double stride, Linearisation& linearisation) const;

  Kind kind_;
  const Selection& selection_;
  const Pose& wanted_;
  std::span<const Vec3> axes_;
};

}  // namespace jostle
