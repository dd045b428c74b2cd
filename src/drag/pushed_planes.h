// The separating planes that one pushed body keeps between its objects and their neighbours.
#pragma once

#include "collision/separating_plane.h"

namespace jostle {

class PushedPlanes {
 public:
  explicit PushedPlanes(std::size_t objects) : most_(kMostEach * objects) {}

  /// Returns the plane between two objects, which may be named in either order, or null if there is none.
  [[nodiscard]] const SeparatingPlane* find(ObjectId a, ObjectId b) const {
    const auto place = std::lower_bound(pairs_.begin(), pairs_.end(), keyOf(a, b));
    return place != pairs_.end() && *place == keyOf(a, b) ? &planes_[place - pairs_.begin()] : nullptr;
  }

  /// Returns that plane, and makes a blank one if there is none.
  SeparatingPlane& of(ObjectId a, ObjectId b) {
    if (pairs_.size() == most_) clear();
    const auto place = std::lower_bound(pairs_.begin(), pairs_.end(), keyOf(a, b));
    const auto index = place - pairs_.begin();
    if (place == pairs_.end() || *place != keyOf(a, b)) {
      pairs_.insert(place, keyOf(a, b));
      planes_.emplace(planes_.begin() + index);
    }
    return planes_[index];
  }

  void clear() {
    pairs_.clear();
    planes_.clear();
  }

 private:
  /// An object in a heap has some twenty neighbours. Once there are this many planes for each object, most
  /// are for things that it has left behind, and all are forgotten.
  static constexpr std::size_t kMostEach = 64;

  /// Ids fit in 32 bits.
  static std::uint64_t keyOf(ObjectId a, ObjectId b) {
    return static_cast<std::uint64_t>(std::min(a, b)) << 32U | static_cast<std::uint64_t>(std::max(a, b));
  }

  std::size_t most_;
  std::vector<std::uint64_t> pairs_;  // ascending
  std::vector<SeparatingPlane> planes_;
};

}  // namespace jostle
