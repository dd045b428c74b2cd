// A vector for the large arrays that each tick fills afresh. It does not clear its memory.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace jostle::school {

/// Allocates memory aligned to a cache line. A large block is put on huge pages where the system offers that,
/// which spares most page faults.
void* allocateBlock(std::size_t bytes);
void freeBlock(void* block, std::size_t bytes);

/// Leaves new elements of a vector unset. Setting them would be a pass over memory on one thread.
template <class Plain>
struct UnsetAllocator {
  using value_type = Plain;

  UnsetAllocator() = default;
  template <class Other>
  explicit UnsetAllocator(const UnsetAllocator<Other>& /*other*/) {}
  bool operator==(const UnsetAllocator&) const = default;

  Plain* allocate(std::size_t count) { return static_cast<Plain*>(allocateBlock(count * sizeof(Plain))); }
  void deallocate(Plain* block, std::size_t count) { freeBlock(block, count * sizeof(Plain)); }
  void construct(Plain* /*place*/) { static_assert(std::is_trivially_copyable_v<Plain>); }
};

template <class Plain>
using Buffer = std::vector<Plain, UnsetAllocator<Plain>>;

/// Resizes a buffer without keeping its contents. It can then grow by the share `spare` without moving.
template <class Plain>
void renew(Buffer<Plain>& buffer, std::size_t size, double spare = 0) {
  buffer.clear();
  const auto extra = static_cast<std::size_t>(spare * static_cast<double>(size));
  if (buffer.capacity() < size + extra) buffer.reserve(size + extra + extra / 2);
  buffer.resize(size);
}

}  // namespace jostle::school
