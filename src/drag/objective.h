// What one descent of the solver is after, and which degrees of freedom it may use to get there.
#pragma once

#include <vector>

#include "contact/qp.h"
#include "drag/selection.h"

namespace jostle {

/// The problem at one pose, made linear. Steps are in units of length, weighted so that the nearest step
/// to `goal` is the best. The first three are translations.
struct Linearisation {
  /// How a point, given by its arm from the pivot, moves for a unit of each degree of freedom.
  std::array<Affine, 6> jacobian;
  Step goal{};
  /// Limits on the others.
  std::array<HalfSpace, 6> bounds{};
  int bound_count = 0;
  /// The part of the way that is left for a turn or a scaling, which is degree 3.
  double way_left = 0;
  /// Radians for a unit of a degree that turns.
  double turn_rate = 0;
};

class Objective {
 public:
  enum class Kind {
    kShift,  ///< Translate toward the wanted offset.
    kTilt,   ///< The same, turning as contacts dictate and back again when they let go.
    kTurn,   ///< Get on with the wanted turn, translating as little as that takes.
    kGrow,   ///< Likewise for the wanted scale.
  };

  /// `axes` are the directions, at right angles, in which the selection may translate.
  Objective(Kind kind, const Selection& selection, const Pose& wanted, std::span<const Vec3> axes)
      : kind_(kind), selection_(selection), wanted_(wanted), axes_(axes) {}

  [[nodiscard]] bool turns() const { return kind_ == Kind::kTilt || kind_ == Kind::kTurn; }
  [[nodiscard]] bool tilts() const { return kind_ == Kind::kTilt; }
  [[nodiscard]] bool isMet(const Pose& pose) const;
  /// Falls as the pose improves, in units of length.
  [[nodiscard]] double distance(const Pose& pose) const;
  /// A step turns by at most `max_angle`.
  [[nodiscard]] Linearisation linearisation(const Pose& pose, double max_angle) const;
  [[nodiscard]] Pose apply(const Pose& pose, const Linearisation& linearisation, const Step& step) const;
  [[nodiscard]] Vec3 translation(const Step& step) const;

 private:
  [[nodiscard]] Step offsetLeft(const Pose& pose) const;
  [[nodiscard]] double scaleLeft(const Pose& pose) const;
  void addTilt(const Pose& pose, double max_angle, Linearisation& linearisation) const;
  void addProgress(const Pose& pose, const Mat3& jacobian, double stride, Linearisation& linearisation) const;

  Kind kind_;
  const Selection& selection_;
  const Pose& wanted_;
  std::span<const Vec3> axes_;
};

}  // namespace jostle
