// Safepoints for loops over a whole mesh or scene, whose steps are too short to stop after each.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/safepoint.h"

namespace jostle {

/// Call one of these at each step of up to a fifth of a microsecond, and it reaches a safepoint now and then.
class Pacer {
 public:
  void operator()() {
    if (++steps_ % kStepsPerStop == 0) safepoint();
  }

 private:
  static constexpr unsigned kStepsPerStop = 2048;
  unsigned steps_ = 0;
};

/// Calls `step` with each index below `count`. A loop that also tells its share uses forEachReporting.
template <class Step>
void longLoop(std::size_t count, const Step& step) {
  Pacer pace;
  for (std::size_t k = 0; k < count; ++k) {
    pace();
    step(k);
  }
}

/// A stable sort that reaches safepoints. If one throws, the items are left in no useful state.
template <class Item, class Less = std::less<>>
void longSort(std::vector<Item>& items, const Less& less = {}) {
  Pacer pace;
  std::stable_sort(items.begin(), items.end(), [&](const Item& a, const Item& b) {
    pace();
    return less(a, b);
  });
}

/// Returns a vector of what `make` gives for each index below `count`.
template <class Make>
auto longTable(std::size_t count, const Make& make) {
  std::vector<decltype(make(count))> table;
  table.reserve(count);
  longLoop(count, [&](std::size_t k) { table.push_back(make(k)); });
  return table;
}

/// Empties a vector whose items each own memory. Its destructor would free them all with no safepoint.
template <class Item>
void longClear(std::vector<Item>& items) {
  longLoop(items.size(), [&](std::size_t) { items.pop_back(); });
}

}  // namespace jostle
