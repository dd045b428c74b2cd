// A clamp without branches, for the loops that run over every fish.
#pragma once

#include <type_traits>

namespace jostle::school {

/// Does what std::clamp does. Compilers turn that into branches, because it works by reference.
template <class Number>
Number fastClamp(Number value, std::type_identity_t<Number> low, std::type_identity_t<Number> high) {
  const Number raised = value > low ? value : low;
  return raised < high ? raised : high;
}

}  // namespace jostle::school
