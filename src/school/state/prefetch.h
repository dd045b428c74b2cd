// Software prefetching. A large school does not fit in a core's cache, and waiting for memory would then take
// longer than all the arithmetic. So each loop asks for what it will need a little later.
#pragma once

#include <hwy/cache_control.h>

#include <cstdint>

namespace jostle::school {

inline constexpr std::size_t kCacheLine = 64;

/// Starts to fetch `count` items from index `first` on. Any index will do, even one past the array's end.
template <class Item>
void prefetch(const Item* items, std::size_t first, std::size_t count = 1) {
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(items) + first * sizeof(Item);
  const std::size_t bytes = count * sizeof(Item);
  const auto fetch = [&](std::size_t offset) {
    hwy::Prefetch(reinterpret_cast<const char*>(start + offset));  // NOLINT(performance-no-int-to-ptr)
  };
  for (std::size_t offset = 0; offset < bytes; offset += kCacheLine) fetch(offset);
  // Large items often end in one more line than their size suggests.
  if (sizeof(Item) > kCacheLine / 2) fetch(bytes - 1);
}

}  // namespace jostle::school
