// Comparing keys, to find what an edit of them leaves unchanged.
#pragma once

#include "jostle/math.h"
#include "jostle/school.h"

namespace jostle::school {

/// A host that reads its scene again makes a new mesh of the same triangles, which outdates nothing.
inline bool hasSameTriangles(const Mesh& a, const Mesh& b) {
  return a == b ||
         (std::ranges::equal(a.points(), b.points()) && std::ranges::equal(a.triangles(), b.triangles()));
}

/// Returns a time up to and including which two sets of keys are sure to give the same bits.
template <class Value>
double sameUntil(const Keys<Value>& a, const Keys<Value>& b) {
  std::size_t same = 0;
  const std::size_t both = std::min(a.times.size(), b.times.size());
  while (same < both && a.times[same] == b.times[same] && a.values[same] == b.values[same]) ++same;
  if (same == a.times.size() && same == b.times.size()) return kInfinity;
  if (both == 0 || a.values[0] != b.values[0]) return -kInfinity;
  // Both go on holding the last shared value for as long as their next keys repeat it.
  const std::size_t last = std::max<std::size_t>(same, 1) - 1;
  const auto heldUntil = [&](const Keys<Value>& keys) {
    std::size_t k = last;
    while (k + 1 < keys.times.size() && keys.values[k + 1] == keys.values[last]) ++k;
    return k + 1 == keys.times.size() ? kInfinity : keys.times[k];
  };
  return std::min(heldUntil(a), heldUntil(b));
}

}  // namespace jostle::school
