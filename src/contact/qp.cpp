// The dual active-set method of Goldfarb and Idnani, for an identity Hessian. With at most six active
// half-spaces it is cheapest to orthogonalise them afresh each time.
#include "contact/qp.h"

#include "base/assert.h"

namespace jostle {
namespace {

constexpr int kMaxQpIterations = 100;

struct ActiveSet {
  std::array<Step, 6> normals{};
  Step forces{};
  int count = 0;

  /// Writes `normal` as `shares` of the active normals plus the rest, which is returned.
  Step split(const Step& normal, Step& shares) const {
    std::array<Step, 6> basis;
    std::array<Step, 6> upper;
    const auto reduce = [&](Step v, int size, Step& along) {
      along = {};
      for (int pass = 0; pass < 2; ++pass) {  // once is not enough for the normals of a fine mesh
        for (int k = 0; k < size; ++k) {
          const double share = dot(v, basis[k]);
          along[k] += share;
          v = added(v, basis[k], -share);
        }
      }
      return v;
    };
    for (int k = 0; k < count; ++k) {
      const Step rest = reduce(normals[k], k, upper[k]);
      upper[k][k] = length(rest);
      basis[k] = added({}, rest, 1 / upper[k][k]);
    }
    const Step rest = reduce(normal, count, shares);
    for (int k = count - 1; k >= 0; --k) {
      for (int later = k + 1; later < count; ++later) shares[k] -= upper[later][k] * shares[later];
      shares[k] /= upper[k][k];
    }
    return rest;
  }

  /// Moves `x` onto `space`, letting go of active half-spaces that would have to pull. Returns false if it
  /// cannot.
  bool enforce(const HalfSpace& space, Step& x) {
    double force = 0;
    while (true) {
      Step shares;
      const Step rest = split(space.normal, shares);
      const bool independent = count < 6 && dot(rest, rest) > 1e-18;
      const double full = independent ? (space.least - dot(space.normal, x)) / dot(rest, rest) : kInfinity;
      double step = full;
      int released = -1;
      for (int k = 0; k < count; ++k) {
        if (shares[k] > 0 && forces[k] / shares[k] < step) {
          step = forces[k] / shares[k];
          released = k;
        }
      }
      if (step == kInfinity) return false;
      if (independent) x = added(x, rest, step);
      forces = added(forces, shares, -step);
      force += step;
      if (released < 0) {
        normals[count] = space.normal;
        forces[count++] = force;
        return true;
      }
      normals[released] = normals[--count];
      forces[released] = forces[count];
    }
  }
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
