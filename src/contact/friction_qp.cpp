// With friction made convex (Anitescu, "Optimization-based simulation of nonsmooth rigid multibody
// dynamics"), the step is a projection onto half-spaces. That is solved exactly, by Goldfarb and Idnani's
// dual method. The usual Gauss-Seidel sweeps leave a residue that cannot be told from a slow roll, so nothing
// would ever be certainly at rest.
#include "contact/friction_qp.h"

#include <array>

#include "base/assert.h"
#include "base/safepoint.h"

namespace jostle {
namespace {

/// Rounding can send the method round in a circle, so it gives up after this many steps for each unknown.
constexpr std::size_t kStepsPerUnknown = 40;

/// These are shares of the square of a row. If less than the first is left once the active rows are taken out
/// of it, that is mostly rounding. If less than the second is left, the row depends on them.
constexpr double kMostlyRoundingSq = 1e-4;
constexpr double kDependentRowSq = 1e-16;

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

}  // namespace

/// One solve, in coordinates that are scaled by the root of the mass, where "nearest" is plain distance. Most
/// islands are one body, and knowing their size lets the compiler unroll every loop. A `kFixedSize` of zero
/// stands for any size.
template <std::size_t kFixedSize>
class FrictionQp::Solver {
 public:
  Solver(FrictionQp& memory, std::span<ContactConstraint> constraints)
      : scales_(memory.scales_),
        tangents_(memory.tangents_),
        active_(memory.active_),
        constraints_(constraints),
        numbers_(memory.numbers_.data()) {}

  static std::size_t numbersFor(std::size_t size) { return size * (kVectors + 2 * size); }

  bool run(Vec3 pull, double tolerance, std::span<Twist> twists) {
    start(pull);
    for (std::size_t iteration = 0; iteration < kStepsPerUnknown * size(); ++iteration) {
      if constexpr (kFixedSize == 0) safepoint();
      for (std::size_t k = 0; k < size() / 6; ++k) {
        const double* own = x() + 6 * k;
        twists[k] = {Vec3{own[0], own[1], own[2]} * scales_[k].shift,
                     Vec3{own[3], own[4], own[5]} * scales_[k].turn};
      }
      const Broken worst = findWorst(twists, tolerance);
      if (worst.constraint == constraints_.size()) {
        for (ContactConstraint& constraint : constraints_) constraint.load = 0;
        for (const Active& active : active_) constraints_[active.constraint].load += active.force;
        return true;
      }
      if (!enforce(worst)) return false;
    }
    return false;
  }

 private:
  /// A half-space that the motion falls short of: the travel at a contact along `way` must reach `bound`.
  struct Broken {
    std::size_t constraint;
    double shortfall;
    Vec3 way;
    double bound;
  };

  /// The vectors that come before the two matrices in `numbers_`.
  static constexpr std::size_t kVectors = 6;

  [[nodiscard]] std::size_t size() const { return kFixedSize == 0 ? 6 * scales_.size() : kFixedSize; }
  /// The motion so far.
  [[nodiscard]] double* x() const { return numbers_; }
  /// The Jacobian row of the constraint that is being enforced, the part of it that the active rows do not
  /// span, and the rest of it in the basis.
  [[nodiscard]] double* row() const { return numbers_ + size(); }
  [[nodiscard]] double* unspanned() const { return numbers_ + 2 * size(); }
  [[nodiscard]] double* shares() const { return numbers_ + 3 * size(); }
  /// How fast the force of each active row falls as the new one rises.
  [[nodiscard]] double* trade() const { return numbers_ + 4 * size(); }
  /// The QR factors of the active rows: the basis is orthonormal, and the factor is upper triangular. The
  /// inverses of its diagonal are kept too, since a division is slow.
  [[nodiscard]] double* inverses() const { return numbers_ + 5 * size(); }
  [[nodiscard]] double* basis(std::size_t k) const { return numbers_ + (kVectors + k) * size(); }
  [[nodiscard]] double* column(std::size_t k) const { return basis(size() + k); }

  static void put(double* to, Vec3 v) { to[0] = v.x, to[1] = v.y, to[2] = v.z; }

  /// Sets `trade` to the forces on the active rows that add up to `shares`.
  void backSubstitute() const {
    std::copy_n(shares(), size(), trade());
    for (std::size_t k = active_.size(); k-- > 0;) {
      trade()[k] *= inverses()[k];
      addTo(trade(), column(k), -trade()[k], k);
    }
  }

  /// Moves to the nearest motion to a free fall that meets the active rows, less any that would have to pull.
  void start(Vec3 pull) {
    std::fill_n(x(), size(), 0);
    for (std::size_t k = 0; k < size() / 6; ++k) put(x() + 6 * k, pull / scales_[k].shift);
    while (!active_.empty()) {
      double* wanted = unspanned();
      for (std::size_t k = 0; k < active_.size(); ++k) {
        double rest = active_[k].bound;
        for (std::size_t i = 0; i < k; ++i) rest -= column(k)[i] * wanted[i];
        wanted[k] = rest * inverses()[k];
        shares()[k] = wanted[k] - inner(basis(k), x(), size());
      }
      backSubstitute();
      const double* least = std::min_element(trade(), trade() + active_.size());
      if (*least >= 0) break;
      release(least - trade());
    }
    for (std::size_t k = 0; k < active_.size(); ++k) {
      active_[k].force = trade()[k];
      addTo(x(), basis(k), shares()[k], size());
    }
  }

  /// Finds the constraint, or the edge of a cone of friction, that the motion breaks by most. A cone has
  /// eight edges. One lies straight up the slope, so that things hold to exactly the angle that their
  /// friction says.
  [[nodiscard]] Broken findWorst(std::span<const Twist> twists, double tolerance) const {
    constexpr double kDiagonal = std::numbers::sqrt2 / 2;
    const auto slips = [&](std::size_t k, Vec3 travel) {
      return std::pair{dot(travel, tangents_[k].downhill), dot(travel, tangents_[k].level)};
    };
    std::size_t worst = constraints_.size();
    double most = tolerance;
    for (std::size_t k = 0; k < constraints_.size(); ++k) {
      const ContactConstraint& constraint = constraints_[k];
      const Vec3 travel = constraint.travel(twists);
      const auto [a, b] = slips(k, travel);
      const double slip =
          std::max(std::max(std::abs(a), std::abs(b)), kDiagonal * (std::abs(a) + std::abs(b)));
      const double shortfall = std::max(-constraint.slack, constraint.friction * slip - constraint.play) -
                               dot(travel, constraint.normal);
      worst = shortfall > most ? k : worst;
      most = std::max(most, shortfall);
    }
    if (worst == constraints_.size()) return {worst, 0, {}, 0};

    const ContactConstraint& constraint = constraints_[worst];
    const auto [a, b] = slips(worst, constraint.travel(twists));
    constexpr double kSlant = std::numbers::sqrt2 - 1;  // the tangent of half the angle between two edges
    const bool is_downhill = std::abs(a) >= kSlant * std::abs(b);
    const bool is_level = std::abs(b) >= kSlant * std::abs(a);
    const double grip = constraint.friction * (is_downhill && is_level ? kDiagonal : 1);
    const double along_a = is_downhill ? std::copysign(grip, a) : 0;
    const double along_b = is_level ? std::copysign(grip, b) : 0;
    if (along_a * a + along_b * b - constraint.play <= -constraint.slack)
      return {worst, most, constraint.normal, -constraint.slack};
    const Vec3 edge =
        constraint.normal - tangents_[worst].downhill * along_a - tangents_[worst].level * along_b;
    return {worst, most, edge, -constraint.play};
  }

  /// Parts the row into its shares in the basis and what is left, and returns the square of what is left.
  [[nodiscard]] double project(const ContactConstraint& constraint, double row_sq) const {
    std::copy_n(row(), size(), unspanned());
    for (std::size_t k = 0; k < active_.size(); ++k) {
      const auto over = [&](std::size_t body) { return inner(basis(k) + 6 * body, row() + 6 * body, 6); };
      shares()[k] = over(constraint.body) + (constraint.other == kFixed ? 0 : over(constraint.other));
      if (shares()[k] != 0) addTo(unspanned(), basis(k), -shares()[k], size());
    }
    const double left_sq = inner(unspanned(), unspanned(), size());
    if (left_sq >= kMostlyRoundingSq * row_sq || active_.size() == size()) return left_sq;
    // A second projection takes the rounding out.
    for (std::size_t k = 0; k < active_.size(); ++k) {
      const double share = inner(basis(k), unspanned(), size());
      addTo(unspanned(), basis(k), -share, size());
      shares()[k] += share;
    }
    return inner(unspanned(), unspanned(), size());
  }

  /// Moves until a half-space is met, letting go of each active row whose force falls to zero on the way.
  bool enforce(Broken broken) {
    const ContactConstraint& constraint = constraints_[broken.constraint];
    JOSTLE_ASSERT(constraint.body != constraint.other && constraint.play >= 0);
    std::fill_n(row(), size(), 0);
    const auto push = [&](std::size_t body, Vec3 arm, Vec3 way) {
      put(row() + 6 * body, way * scales_[body].shift);
      put(row() + 6 * body + 3, cross(arm, way) * scales_[body].turn);
    };
    push(constraint.body, constraint.arm, broken.way);
    if (constraint.other != kFixed) push(constraint.other, constraint.other_arm, -broken.way);
    const double row_sq = inner(row(), row(), size());
    for (double force = 0;;) {
      const std::size_t count = active_.size();
      const double left_sq = project(constraint, row_sq);
      const bool can_move = count < size() && left_sq > kDependentRowSq * row_sq;
      double stride = can_move ? broken.shortfall / left_sq : kInfinity;
      std::size_t spent = count;
      backSubstitute();
      for (std::size_t k = count; k-- > 0;) {
        if (trade()[k] > 1e-12 && active_[k].force < stride * trade()[k]) {
          stride = active_[k].force / trade()[k];
          spent = k;
        }
      }
      if (stride == kInfinity) return false;
      if (can_move) {
        addTo(x(), unspanned(), stride, size());
        broken.shortfall -= stride * left_sq;
      }
      force += stride;
      for (std::size_t k = 0; k < count; ++k)
        active_[k].force = std::max(0.0, active_[k].force - stride * trade()[k]);
      if (spent == count) {
        std::copy_n(shares(), size(), column(count));
        column(count)[count] = std::sqrt(left_sq);
        const double inverse = inverses()[count] = 1 / column(count)[count];
        for (std::size_t k = 0; k < size(); ++k) basis(count)[k] = unspanned()[k] * inverse;
        active_.push_back({broken.constraint, broken.bound, force});
        return true;
      }
      release(spent);
    }
  }

  /// Removes a column of the factor, and restores its triangle with Givens rotations.
  void release(std::size_t index) {
    active_.erase(active_.begin() + static_cast<std::ptrdiff_t>(index));
    const std::size_t count = active_.size();
    for (std::size_t k = index; k < count; ++k) std::copy_n(column(k + 1), size(), column(k));
    for (std::size_t k = index; k < count; ++k) {
      inverses()[k] = 1 / std::sqrt(column(k)[k] * column(k)[k] + column(k)[k + 1] * column(k)[k + 1]);
      const double cosine = column(k)[k] * inverses()[k];
      const double sine = column(k)[k + 1] * inverses()[k];
      const auto rotate = [&](double& a, double& b) {
        const double first = cosine * a + sine * b;
        b = cosine * b - sine * a;
        a = first;
      };
      for (std::size_t i = k; i < count; ++i) rotate(column(i)[k], column(i)[k + 1]);
      for (std::size_t i = 0; i < size(); ++i) rotate(basis(k)[i], basis(k + 1)[i]);
    }
  }

  std::span<const Scale> scales_;
  std::span<const Tangents> tangents_;
  std::vector<Active>& active_;
  std::span<ContactConstraint> constraints_;
  double* numbers_;
};

bool FrictionQp::solve(std::span<const Inertia> bodies, std::span<ContactConstraint> constraints, Vec3 pull,
                       double tolerance, std::vector<Twist>& twists) {
  JOSTLE_ASSERT(!bodies.empty());
  scales_.clear();
  for (const Inertia& body : bodies) {
    const double shift = 1 / std::sqrt(body.mass);
    scales_.push_back({shift, shift / body.gyration});
  }
  numbers_.resize(Solver<0>::numbersFor(6 * bodies.size()));
  tangents_.clear();
  active_.clear();
  return solveAgain(constraints, pull, tolerance, twists);
}

bool FrictionQp::solveAgain(std::span<ContactConstraint> constraints, Vec3 pull, double tolerance,
                            std::vector<Twist>& twists) {
  JOSTLE_ASSERT(!scales_.empty() && constraints.size() >= tangents_.size() && tolerance > 0);
  for (const ContactConstraint& constraint : constraints.subspan(tangents_.size())) {
    const Vec3 slope = across(pull, constraint.normal);
    const Vec3 downhill =
        lengthSq(slope) > 1e-12 * lengthSq(pull) ? normalized(slope) : perpendicular(constraint.normal);
    tangents_.push_back({downhill, cross(constraint.normal, downhill)});
  }
  twists.resize(scales_.size());
  return scales_.size() == 1 ? Solver<6>(*this, constraints).run(pull, tolerance, twists)
                             : Solver<0>(*this, constraints).run(pull, tolerance, twists);
}

}  // namespace jostle
