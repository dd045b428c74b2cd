// Roots of polynomials.
#pragma once

#include "jostle/math.h"

namespace jostle {

/// Returns the first time at which c + b t + a t^2 falls to zero, or infinity if it never does. The caller
/// vouches that c is positive.
inline double firstRoot(double a, double b, double c) {
  const double discriminant = b * b - 4 * a * c;
  if (discriminant < 0) return kInfinity;
  const double bottom = std::sqrt(discriminant) - b;
  return bottom > 0 ? 2 * c / bottom : kInfinity;
}

}  // namespace jostle
