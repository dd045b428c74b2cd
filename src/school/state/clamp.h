// A clamp and smooth steps without branches, for the loops that run over every fish.
#pragma once

#include <type_traits>

namespace jostle::school {

/// Does what std::clamp does. Compilers turn that into branches, because it works by reference.
template <class Number>
Number fastClamp(Number value, std::type_identity_t<Number> low, std::type_identity_t<Number> high) {
  const Number raised = value > low ? value : low;
  return raised < high ? raised : high;
}

/// Eases from 0 to 1 as `share` goes from 0 to 1, and holds beyond those.
template <class Number>
Number smoothStep(Number share) {
  share = fastClamp(share, 0, 1);
  return share * share * (3 - 2 * share);
}

/// Eases from 0 at `from` to 1 at `to`, either of which may be the greater.
inline double smoothRamp(double value, double from, double to) {
  return smoothStep((value - from) / (to - from));
}

}  // namespace jostle::school
