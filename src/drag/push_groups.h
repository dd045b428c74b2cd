// The objects that a drag may push, in the groups that move as one.
#pragma once

#include <memory>

#include "jostle/drag.h"

namespace jostle {

class PushGroups {
 public:
  /// Leaves out what is grabbed or ignored. Throws InputError if an object is in two groups.
  PushGroups(const GrabOptions& options, std::span<const ObjectId> grabbed);

  /// Returns every pushable object, in ascending order.
  [[nodiscard]] std::vector<ObjectId> ids() const;
  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }
  /// Returns the index of an object's group, or nothing if the object may not be pushed.
  [[nodiscard]] std::optional<std::size_t> groupOf(ObjectId id) const {
    const auto page = static_cast<std::size_t>(id) / kPageIds;
    if (page >= pages_.size() || !pages_[page]) return {};
    const std::int32_t entry = (*pages_[page])[id % kPageIds];
    return entry > 0 ? std::optional<std::size_t>(entry - 1) : std::nullopt;
  }
  [[nodiscard]] std::span<const ObjectId> members(std::size_t group) const;

 private:
  /// The table of ids comes in pages of this many, so that a few ids in a huge scene take little room.
  static constexpr std::size_t kPageIds = 1024;
  static constexpr std::int32_t kLeftOut = -1;
  /// An entry is one more than the index of the object's group, or zero if the object was never named.
  using Page = std::array<std::int32_t, kPageIds>;

  std::int32_t& entryOf(ObjectId id);

  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<ObjectId> members_;            // group by group
  std::vector<std::uint32_t> starts_ = {0};  // where each group begins in members_, and where the last ends
};

}  // namespace jostle
