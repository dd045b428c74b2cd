// How a few bodies give way to a pull, held by contacts with friction.
#pragma once

#include <span>
#include <vector>

#include "jostle/math.h"

namespace jostle {

/// A small rigid motion about a body's centre of mass.
struct Twist {
  Vec3 shift;
  Vec3 turn;

  /// To first order, of the point at `arm` from the centre.
  [[nodiscard]] Vec3 travel(Vec3 arm) const { return shift + cross(turn, arm); }
};

struct Inertia {
  double mass = 1;
  /// The radius of gyration, the same about every axis: it shapes the way down, but not where a body can
  /// rest. Infinite for a body that must not turn.
  double gyration = 1;
};

inline constexpr int kFixed = -1;

struct ContactConstraint {
  int body = 0;
  int other = kFixed;
  Vec3 arm;  ///< From each one's centre to the contact.
  Vec3 other_arm;
  Vec3 normal;  ///< Toward `body`.
  double friction = 0;
  /// How much nearer they may come. If negative, how far they must part.
  double slack = 0;
  /// The same for the approach plus `friction` times the slip. Not negative.
  double play = 0;
  /// The answer: above zero if the contact bears any weight.
  double load = 0;

  [[nodiscard]] Vec3 travel(std::span<const Twist> twists) const {
    return twists[body].travel(arm) - (other == kFixed ? Vec3{} : twists[other].travel(other_arm));
  }
};

/// Keeps its working memory from one problem to the next.
class FrictionQp {
 public:
  /// The motion nearest to a free fall by `pull` that the supports allow, to within `tolerance`. It is none
  /// exactly if forces within the cones of friction could hold every body. False if nothing satisfies them.
  bool solve(std::span<const Inertia> bodies, std::span<ContactConstraint> supports, Vec3 pull,
             double tolerance, std::vector<Twist>& twists);

 private:
  struct Active {
    std::size_t support;
    double force;
  };

  bool enforce(std::size_t index, const ContactConstraint& support, double shortfall);
  void release(std::size_t index);
  double* basis(std::size_t k) { return &basis_[k * size_]; }
  double& factor(std::size_t row, std::size_t column) { return factor_[column * size_ + row]; }

  std::size_t size_ = 0;
  std::vector<double> x_;
  std::vector<double> row_;
  std::vector<double> free_;
  std::vector<double> shares_;
  std::vector<double> trade_;
  /// The active rows are basis * factor: orthonormal, and upper triangular.
  std::vector<double> basis_;
  std::vector<double> factor_;
  std::vector<Active> active_;
};

}  // namespace jostle
