// The nearest point to a goal within a few half-spaces.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>

namespace jostle {

/// A step in up to six degrees of freedom; those not in use are zero.
using Step = std::array<double, 6>;

inline double dot(const Step& a, const Step& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += a[k] * b[k];
  return sum;
}
inline double length(const Step& a) { return std::sqrt(dot(a, a)); }
/// a + share * b
inline Step added(Step a, const Step& b, double share) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] += share * b[k];
  return a;
}

/// The steps x with dot(normal, x) >= least.
struct HalfSpace {
  Step normal{};
  double least = 0;
};

/// Nothing if the half-spaces share no point. The answer may miss each of them by `tolerance`.
std::optional<Step> solveQp(const Step& goal, std::span<const HalfSpace> spaces, double tolerance);

}  // namespace jostle
