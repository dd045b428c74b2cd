// Keeps the nodes or leaves that a walk has lately placed, since each is usually near several of the other
// side's.
#pragma once

#include <array>
#include <cstdint>

namespace jostle {

/// A new entry takes the place of the oldest that is not in use, so a short walk touches little memory.
template <class Placed, unsigned kSlots>
class PlacedCache {
  static_assert(kSlots <= 32, "each slot has a bit in pinned_");

 public:
  /// Returns the entry for what lies at an address in a tree, and calls `place(entry)` first if it is new.
  /// The entry lasts until the next call.
  template <class Place>
  Placed& get(const void* address, const Place& place) {
    std::uint8_t& hint = hints_[hashOf(address)];
    if (hint != 0 && addresses_[hint - 1] == address) return entries_[hint - 1];
    do {
      newest_ = (newest_ + 1) % kSlots;
    } while ((pinned_ >> newest_ & 1U) != 0);
    hint = static_cast<std::uint8_t>(newest_ + 1);
    addresses_[newest_] = address;
    place(entries_[newest_]);
    return entries_[newest_];
  }

  /// Calls `use(entry)`, and keeps the entry meanwhile, whatever else `use` asks for.
  template <class Place, class Use>
  void with(const void* address, const Place& place, const Use& use) {
    Placed spare;  // for a tree so lopsided that one path fills the cache
    const std::uint32_t before = pinned_;
    Placed* entry = &spare;
    if (before == ~0U >> (32 - kSlots)) {
      place(spare);
    } else {
      entry = &get(address, place);
      pinned_ |= 1U << static_cast<unsigned>(entry - entries_.data());
    }
    use(*entry);
    pinned_ = before;
  }

 private:
  static constexpr unsigned kHintBits = 7;

  /// This is Knuth's multiplicative hash. It decides only what is placed twice, and so changes no result.
  static std::size_t hashOf(const void* address) {
    return std::uint64_t{reinterpret_cast<std::uintptr_t>(address)} * 0x9E3779B97F4A7C15U >> (64 - kHintBits);
  }

  std::array<Placed, kSlots> entries_;
  std::array<const void*, kSlots> addresses_;
  /// For each hash, one more than the slot that it last went to, or zero.
  std::array<std::uint8_t, 1U << kHintBits> hints_{};
  std::uint32_t pinned_ = 0;
  unsigned newest_ = kSlots - 1;
};

}  // namespace jostle
