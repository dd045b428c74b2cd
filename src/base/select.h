// Quickselect (Hoare). It does the work of std::nth_element, which leaves another order with each standard
// library, and so would give each system other trees.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace jostle {

/// Picks items for a sample or a pivot, the same ones every time. Items from fixed places would be poor again
/// and again on the regular patterns that meshes have.
class Picker {
 public:
  /// `count` must be under 2^32.
  std::size_t below(std::size_t count) {
    state_ = state_ * 1664525U + 1013904223U;
    return static_cast<std::size_t>(std::uint64_t{state_} * count >> 32U);
  }

 private:
  std::uint32_t state_ = 1;
};

/// Moves the items that pass the test to the front, with no branch to mispredict, and returns their count.
template <class Item, class Test>
std::size_t moveToFront(std::span<Item> items, const Test& passes) {
  std::size_t count = 0;
  for (Item& item : items) {
    const bool is_first = passes(item);
    std::swap(item, items[count]);
    count += static_cast<std::size_t>(is_first);
  }
  return count;
}

/// Moves the `count` items with the least keys to the front. There must be fewer than 2^32 items.
template <class Item, class Key>
void moveLeastToFront(std::span<Item> items, std::size_t count, const Key& key) {
  Picker picker;
  const auto anyKey = [&] { return key(items[picker.below(items.size())]); };
  while (count > 0 && count < items.size()) {
    const auto a = anyKey();
    const auto b = anyKey();
    const auto pivot = std::clamp(anyKey(), std::min(a, b), std::max(a, b));
    std::size_t before = moveToFront(items, [&](const Item& item) { return key(item) < pivot; });
    if (before == 0) {  // the pivot is the least, so all that equal it go first, in any order
      before = moveToFront(items, [&](const Item& item) { return !(pivot < key(item)); });
      if (count < before) return;
    }
    if (count < before) {
      items = items.first(before);
    } else {
      items = items.subspan(before);
      count -= before;
    }
  }
}

}  // namespace jostle
