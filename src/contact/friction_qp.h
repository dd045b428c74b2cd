// The quadratic program (QP) of settling: how a few rigid bodies give way to a pull, when contacts with
// friction hold them.
#pragma once

#include <span>
#include <vector>

#include "jostle/math.h"

namespace jostle {

/// A small rigid motion about a body's centre of mass.
struct Twist {
  Vec3 shift;
  Vec3 turn;

  /// Returns the travel, to first order, of the point at `arm` from the centre.
  [[nodiscard]] Vec3 travel(Vec3 arm) const { return shift + cross(turn, arm); }
};

struct Inertia {
  double mass = 1;
  /// The radius of gyration, which is taken as the same about every axis. It shapes the way down, but not
  /// where a body can rest. It is infinite for a body that must not turn.
  double gyration = 1;
};

/// Stands for the index of a body that does not move.
inline constexpr int kFixed = -1;

/// One contact between two bodies, as the QP sees it.
struct ContactConstraint {
  int body = 0;
  int other = kFixed;
  Vec3 arm;  ///< From the body's centre to the contact.
  Vec3 other_arm;
  Vec3 normal;  ///< Toward `body`.
  double friction = 0;
  /// How much nearer they may come. If negative, how far they must part.
  double slack = 0;
  /// The limit on their approach plus `friction` times their slip. It is not negative.
  double play = 0;
  /// The solver sets this above zero if the contact bears any weight.
  double load = 0;

  /// Returns how `body` moves against `other` at the contact, to first order.
  [[nodiscard]] Vec3 travel(std::span<const Twist> twists) const {
    return twists[body].travel(arm) - (other == kFixed ? Vec3{} : twists[other].travel(other_arm));
  }
};

/// Keeps its working memory from one problem to the next.
class FrictionQp {
 public:
  /// Writes the motion nearest to a free fall by `pull` that the constraints allow, to within `tolerance`.
  /// That is no motion exactly when forces within the cones of friction could hold every body. Returns false
  /// if no motion satisfies the constraints.
  bool solve(std::span<const Inertia> bodies, std::span<ContactConstraint> constraints, Vec3 pull,
             double tolerance, std::vector<Twist>& twists);
  /// Does the same after a solve that succeeded, and starts from the constraints that were active then. The
  /// pull may have changed, frictions may have risen, and more constraints may have been appended.
  bool solveAgain(std::span<ContactConstraint> constraints, Vec3 pull, double tolerance,
                  std::vector<Twist>& twists);

 private:
  /// One half-space that the motion lies on the edge of: its row times the motion is `bound`.
  struct Active {
    std::size_t constraint;
    double bound;
    double force;
  };
  /// Multiplying a body's scaled coordinates by these gives its shift and its turn.
  struct Scale {
    double shift;
    double turn;
  };
  /// Two directions across a contact's normal. The first is straight down the slope.
  struct Tangents {
    Vec3 downhill;
    Vec3 level;
  };
  template <std::size_t kFixedSize>
  class Solver;

  std::vector<Scale> scales_;
  std::vector<Tangents> tangents_;
  std::vector<Active> active_;
  /// Holds the solver's vectors and matrices.
  std::vector<double> numbers_;
};

}  // namespace jostle
