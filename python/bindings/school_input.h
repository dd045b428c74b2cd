// A school's inputs, from the arrays and tuples that the package gives.
#pragma once

#include "convert.h"
#include "jostle/school.h"

namespace jostle::python {

/// Times, and a value or a point for each.
using KeysIn = std::pair<ArrayIn<double>, ArrayIn<double>>;
using KeysOut = std::pair<ArrayOut<double>, ArrayOut<double>>;
/// Keys, radius and startle.
using RepellerIn = std::tuple<KeysIn, double, bool>;

template <class Value>
Keys<Value> keysOf(const KeysIn& keys) {
  return {records<double>(keys.first), records<Value>(keys.second)};
}

template <class Value>
KeysOut toArrays(Keys<Value> keys) {
  return {toRows<double>(std::move(keys.times)), toRows<double>(std::move(keys.values))};
}

inline std::vector<Repeller> repellersOf(const std::vector<RepellerIn>& given) {
  std::vector<Repeller> repellers;
  repellers.reserve(given.size());
  for (const auto& [keys, radius, startle] : given)
    repellers.push_back({keysOf<Vec3>(keys), radius, startle});
  return repellers;
}

}  // namespace jostle::python
