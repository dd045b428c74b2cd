// Numbers the objects of a scene densely, in the order of their ids, however many ids have been given out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "jostle/types.h"

namespace jostle {

/// The latest ids run without a gap, and their slots are found by subtraction. The first slots go to the
/// older ids that were kept when the table was made.
class IdSlots {
 public:
  static constexpr std::size_t kNone = SIZE_MAX;

  IdSlots() = default;
  /// `kept` ascends, and is all below `id_limit`.
  IdSlots(std::vector<ObjectId> kept, ObjectId id_limit)
      : kept_(std::move(kept)), first_new_(id_limit), id_limit_(id_limit) {
    for (; !kept_.empty() && kept_.back() == first_new_ - 1; kept_.pop_back()) --first_new_;
    while (bucketOf(first_new_) > kept_.size()) ++shift_;
    starts_.resize(bucketOf(first_new_) + 2);
    for (const ObjectId id : kept_) ++starts_[bucketOf(id) + 1];
    for (std::size_t k = 1; k < starts_.size(); ++k) starts_[k] += starts_[k - 1];
  }

  ObjectId add() { return id_limit_++; }
  /// Takes back the last id that `add` gave.
  void takeBack() { --id_limit_; }
  [[nodiscard]] ObjectId idLimit() const { return id_limit_; }

  [[nodiscard]] ObjectId idAt(std::size_t slot) const {
    return slot < kept_.size() ? kept_[slot] : first_new_ + static_cast<ObjectId>(slot - kept_.size());
  }

  /// Returns the slot of an id, or kNone.
  [[nodiscard]] std::size_t find(ObjectId id) const {
    if (id < first_new_) return findKept(id);
    return id < id_limit_ ? kept_.size() + static_cast<std::size_t>(id - first_new_) : kNone;
  }

 private:
  [[nodiscard]] std::size_t bucketOf(ObjectId id) const { return static_cast<std::size_t>(id) >> shift_; }

  [[nodiscard]] std::size_t findKept(ObjectId id) const {
    if (id < 0) return kNone;
    const auto end = kept_.begin() + starts_[bucketOf(id) + 1];
    const auto found = std::lower_bound(kept_.begin() + starts_[bucketOf(id)], end, id);
    return found != end && *found == id ? static_cast<std::size_t>(found - kept_.begin()) : kNone;
  }

  std::vector<ObjectId> kept_;
  /// The kept ids fall into about as many buckets, by their high bits. These are the buckets' first slots.
  std::vector<std::int32_t> starts_;
  unsigned shift_ = 0;
  ObjectId first_new_ = 0;
  ObjectId id_limit_ = 0;
};

}  // namespace jostle
