// The quadratic program (QP) of a drag: finds the point nearest to a goal that lies within a few half-spaces.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "jostle/math.h"

namespace jostle {

/// A step in up to six degrees of freedom. Those that are not in use are zero.
using Step = std::array<double, 6>;

inline double dot(const Step& a, const Step& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += a[k] * b[k];
  return sum;
}
inline double length(const Step& a) { return std::sqrt(dot(a, a)); }
/// Returns a + share * b.
inline Step added(Step a, const Step& b, double share) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] += share * b[k];
  return a;
}

/// Returns the step whose first degrees of freedom are the parts of `v` along up to three unit `axes`.
inline Step stepAlong(std::span<const Vec3> axes, Vec3 v) {
  Step step{};
  for (std::size_t k = 0; k < axes.size(); ++k) step[k] = dot(axes[k], v);
  return step;
}

/// Returns the translation that a step makes along those axes.
inline Vec3 translationOf(std::span<const Vec3> axes, const Step& step) {
  Vec3 sum;
  for (std::size_t k = 0; k < axes.size(); ++k) sum += axes[k] * step[k];
  return sum;
}

/// The steps x with dot(normal, x) >= least.
struct HalfSpace {
  Step normal{};
  double least = 0;
};

/// Returns a tolerance that is far below the gap, and yet above the rounding of a goal of this length.
inline double qpTolerance(double gap, double goal_length) { return 1e-5 * gap + 1e-14 * goal_length; }

/// Returns the step nearest to `goal` that lies in every half-space, or nothing if they share no point or the
/// search does not end. The answer may miss each of them by `tolerance`.
std::optional<Step> solveQp(const Step& goal, std::span<const HalfSpace> spaces, double tolerance);

}  // namespace jostle
