// The dual active-set method of Goldfarb and Idnani, for an identity Hessian. The active normals are kept
// with an orthonormal basis, by Gram and Schmidt. FrictionQp uses the same method for any number of bodies.
// This one has at most six unknowns, and so allocates nothing.
#include "contact/qp.h"

#include "base/assert.h"

namespace jostle {
namespace {

constexpr int kMaxQpIterations = 100;

class ActiveSet {
 public:
  /// Moves `x` onto `space`, letting go of active half-spaces that would have to pull. Returns false if it
  /// cannot.
  bool enforce(const HalfSpace& space, Step& x) {
    double force = 0;
    while (true) {
      Step along;
      const Step rest = reduce(space.normal, count_, along);
      const Step shares = sharesOf(along);
      const bool independent = count_ < 6 && dot(rest, rest) > 1e-18;
      const double full = independent ? (space.least - dot(space.normal, x)) / dot(rest, rest) : kInfinity;
      double step = full;
      int released = -1;
      for (int k = 0; k < count_; ++k) {
        if (shares[k] > 0 && forces_[k] / shares[k] < step) {
          step = forces_[k] / shares[k];
          released = k;
        }
      }
      if (step == kInfinity) return false;
      if (independent) x = added(x, rest, step);
      forces_ = added(forces_, shares, -step);
      force += step;
      if (released < 0) {
        normals_[count_] = space.normal;
        setBasis(count_, rest, along);
        forces_[count_++] = force;
        return true;
      }
      normals_[released] = normals_[--count_];
      forces_[released] = forces_[count_];
      for (int k = released; k < count_; ++k) setBasis(k, reduce(normals_[k], k, along), along);
    }
  }

 private:
  /// Writes how far `v` goes `along` each of the first `size` vectors of the basis, and returns the rest of
  /// it.
  Step reduce(Step v, int size, Step& along) const {
    along = {};
    for (int pass = 0; pass < 2; ++pass) {  // once is not enough for the normals of a fine mesh
      for (int k = 0; k < size; ++k) {
        const double share = dot(v, basis_[k]);
        along[k] += share;
        v = added(v, basis_[k], -share);
      }
    }
    return v;
  }

  /// Takes what reduce() gave for the normal numbered `k`.
  void setBasis(int k, const Step& rest, const Step& along) {
    upper_[k] = along;
    upper_[k][k] = length(rest);
    basis_[k] = added({}, rest, 1 / upper_[k][k]);
  }

  /// Turns amounts of the basis into amounts of the active normals.
  [[nodiscard]] Step sharesOf(Step along) const {
    for (int k = count_ - 1; k >= 0; --k) {
      for (int later = k + 1; later < count_; ++later) along[k] -= upper_[later][k] * along[later];
      along[k] /= upper_[k][k];
    }
    return along;
  }

  // Only the first `count_` of each of these three are set.
  std::array<Step, 6> normals_;
  std::array<Step, 6> basis_;
  std::array<Step, 6> upper_;  // each normal in terms of the basis
  Step forces_{};
  int count_ = 0;
};

}  // namespace

std::optional<Step> solveQp(const Step& goal, std::span<const HalfSpace> spaces, double tolerance) {
  JOSTLE_ASSERT(tolerance > 0);
  Step x = goal;
  ActiveSet active;
  for (int iteration = 0; iteration < kMaxQpIterations; ++iteration) {
    // Find the half-space that the point misses by most, and move the point onto it.
    const HalfSpace* worst = nullptr;
    double most = tolerance;
    for (const HalfSpace& space : spaces) {
      if (const double missed = space.least - dot(space.normal, x); missed > most) {
        most = missed;
        worst = &space;
      }
    }
    if (worst == nullptr) return x;
    if (!active.enforce(*worst, x)) return {};
  }
  return {};
}

}  // namespace jostle
