// With friction made convex (Anitescu, "Optimization-based simulation of nonsmooth rigid multibody
// dynamics"), the step is a projection onto half-spaces. That is solved exactly, by Goldfarb and Idnani's
// dual method. The usual Gauss-Seidel sweeps leave a residue that cannot be told from a slow roll, so nothing
// would ever be certainly at rest.
#include "contact/friction_qp.h"

#include <array>

#include "base/assert.h"

namespace jostle {
namespace {

/// Returns the dot product of vectors whose size is a multiple of six. The six sums do not wait on each
/// other.
double inner(const double* a, const double* b, std::size_t size) {
  std::array<double, 6> sums{};
  for (std::size_t k = 0; k < size; k += 6) {
    for (std::size_t i = 0; i < 6; ++i) sums[i] += a[k + i] * b[k + i];
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]) + (sums[4] + sums[5]);
}

void addTo(double* a, const double* b, double share, std::size_t size) {
  for (std::size_t k = 0; k < size; ++k) a[k] += share * b[k];
}

/// Returns whichever of the eight edges of the cone of friction is most against the slip. One edge lies
/// straight up the slope, so that things hold to exactly the angle that their friction says.
Vec3 coneEdge(const ContactConstraint& constraint, Vec3 slip, Vec3 pull) {
  const Vec3 downhill = across(pull, constraint.normal);
  const Vec3 u =
      lengthSq(downhill) > 1e-12 * lengthSq(pull) ? normalized(downhill) : perpendicular(constraint.normal);
  const Vec3 v = cross(constraint.normal, u);
  const double a = dot(slip, u);
  const double b = dot(slip, v);
  const double slant = std::numbers::sqrt2 - 1;
  const Vec3 way = u * (std::abs(a) >= slant * std::abs(b) ? std::copysign(1.0, a) : 0) +
                   v * (std::abs(b) >= slant * std::abs(a) ? std::copysign(1.0, b) : 0);
  return constraint.normal - normalized(way) * constraint.friction;
}

}  // namespace

bool FrictionQp::solve(std::span<const Inertia> bodies, std::span<ContactConstraint> constraints, Vec3 pull,
                       double tolerance, std::vector<Twist>& twists) {
  JOSTLE_ASSERT(!bodies.empty() && tolerance > 0);
  // In coordinates scaled by the root of the mass, "nearest" is plain distance.
  size_ = 6 * bodies.size();
  for (std::vector<double>* vector : {&x_, &row_, &free_, &shares_, &trade_}) vector->assign(size_, 0);
  basis_.resize(size_ * size_);
  factor_.resize(size_ * size_);
  active_.clear();
  twists.resize(bodies.size());
  const auto put = [](double* to, Vec3 v) { to[0] = v.x, to[1] = v.y, to[2] = v.z; };
  for (std::size_t k = 0; k < bodies.size(); ++k) put(&x_[6 * k], pull * std::sqrt(bodies[k].mass));

  for (std::size_t iteration = 0; iteration < 40 * size_; ++iteration) {
    for (std::size_t k = 0; k < bodies.size(); ++k) {
      const double* x = &x_[6 * k];
      const double scale = 1 / std::sqrt(bodies[k].mass);
      twists[k] = {Vec3{x[0], x[1], x[2]} * scale, Vec3{x[3], x[4], x[5]} * (scale / bodies[k].gyration)};
    }
    // Find the constraint, or the edge of a cone, that the motion breaks by most. If there is none, it is the
    // answer.
    std::size_t worst = constraints.size();
    double shortfall = tolerance;
    Vec3 way;
    for (std::size_t k = 0; k < constraints.size(); ++k) {
      const ContactConstraint& constraint = constraints[k];
      const Vec3 travel = constraint.travel(twists);
      const double approach = -dot(travel, constraint.normal);
      if (approach - constraint.slack > shortfall) {
        worst = k;
        shortfall = approach - constraint.slack;
        way = constraint.normal;
      }
      const Vec3 slip = travel + constraint.normal * approach;
      if (approach + constraint.friction * length(slip) - constraint.play <= shortfall) continue;
      const Vec3 edge = coneEdge(constraint, slip, pull);
      if (-dot(travel, edge) - constraint.play > shortfall) {
        worst = k;
        shortfall = -dot(travel, edge) - constraint.play;
        way = edge;
      }
    }
    if (worst == constraints.size()) {
      for (ContactConstraint& constraint : constraints) constraint.load = 0;
      for (const Active& active : active_) constraints[active.constraint].load += active.force;
      return true;
    }
    // Build that constraint's Jacobian row, and move until it is met.
    std::fill(row_.begin(), row_.end(), 0);
    const auto push = [&](std::size_t body, Vec3 arm, Vec3 force) {
      const Vec3 scaled = force / std::sqrt(bodies[body].mass);
      put(&row_[6 * body], scaled);
      put(&row_[6 * body + 3], cross(arm, scaled) / bodies[body].gyration);
    };
    const ContactConstraint& constraint = constraints[worst];
    JOSTLE_ASSERT(constraint.body != constraint.other && constraint.play >= 0);
    push(constraint.body, constraint.arm, way);
    if (constraint.other != kFixed) push(constraint.other, constraint.other_arm, -way);
    if (!enforce(worst, constraint, shortfall)) return false;
  }
  return false;
}

/// Moves until `row_` is met, letting go of each active row whose force falls to zero on the way.
bool FrictionQp::enforce(std::size_t index, const ContactConstraint& constraint, double shortfall) {
  const double row_sq = inner(row_.data(), row_.data(), size_);
  for (double force = 0;;) {
    const std::size_t count = active_.size();
    free_ = row_;
    for (std::size_t k = 0; k < count; ++k) {
      const auto over = [&](std::size_t body) { return inner(basis(k) + 6 * body, &row_[6 * body], 6); };
      shares_[k] = over(constraint.body) + (constraint.other == kFixed ? 0 : over(constraint.other));
      if (shares_[k] != 0) addTo(free_.data(), basis(k), -shares_[k], size_);
    }
    double free_sq = inner(free_.data(), free_.data(), size_);
    if (free_sq < 1e-4 * row_sq) {  // what little is left is mostly rounding, unless it is projected again
      for (std::size_t k = 0; k < count; ++k) {
        const double share = inner(basis(k), free_.data(), size_);
        addTo(free_.data(), basis(k), -share, size_);
        shares_[k] += share;
      }
      free_sq = inner(free_.data(), free_.data(), size_);
    }
    const bool can_move = count < size_ && free_sq > 1e-16 * row_sq;
    double stride = can_move ? shortfall / free_sq : kInfinity;
    std::size_t spent = count;
    std::copy_n(shares_.begin(), count, trade_.begin());
    for (std::size_t k = count; k-- > 0;) {
      trade_[k] /= factor(k, k);
      addTo(trade_.data(), &factor(0, k), -trade_[k], k);
      if (trade_[k] > 1e-12 && active_[k].force < stride * trade_[k]) {
        stride = active_[k].force / trade_[k];
        spent = k;
      }
    }
    if (stride == kInfinity) return false;
    if (can_move) {
      addTo(x_.data(), free_.data(), stride, size_);
      shortfall -= stride * free_sq;
    }
    force += stride;
    for (std::size_t k = 0; k < count; ++k)
      active_[k].force = std::max(0.0, active_[k].force - stride * trade_[k]);
    if (spent == count) {
      factor(count, count) = std::sqrt(free_sq);
      std::copy_n(shares_.begin(), count, &factor(0, count));
      for (std::size_t k = 0; k < size_; ++k) basis(count)[k] = free_[k] / factor(count, count);
      active_.push_back({index, force});
      return true;
    }
    release(spent);
  }
}

/// Removes a column of the factor, and restores its triangle with Givens rotations.
void FrictionQp::release(std::size_t index) {
  active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(index));
  const std::size_t count = active_.size();
  for (std::size_t k = index; k < count; ++k) std::copy_n(&factor(0, k + 1), k + 2, &factor(0, k));
  for (std::size_t k = index; k < count; ++k) {
    const double both = std::sqrt(factor(k, k) * factor(k, k) + factor(k + 1, k) * factor(k + 1, k));
    const double cosine = factor(k, k) / both;
    const double sine = factor(k + 1, k) / both;
    const auto rotate = [&](double& a, double& b) {
      const double first = cosine * a + sine * b;
      b = cosine * b - sine * a;
      a = first;
    };
    for (std::size_t column = k; column < count; ++column) rotate(factor(k, column), factor(k + 1, column));
    for (std::size_t i = 0; i < size_; ++i) rotate(basis(k)[i], basis(k + 1)[i]);
  }
}

}  // namespace jostle
