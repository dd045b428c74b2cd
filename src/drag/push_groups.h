// The objects that a drag may push, in the groups that move as one.
#pragma once

#include "jostle/drag.h"

namespace jostle {

class PushGroups {
 public:
  /// Leaves out what is grabbed or ignored. Throws InputError if an object is in two groups.
  PushGroups(const GrabOptions& options, std::span<const ObjectId> grabbed);

  /// Returns every pushable object, in ascending order.
  [[nodiscard]] std::vector<ObjectId> ids() const;
  /// Returns the index of an object's group, or nothing if the object may not be pushed.
  [[nodiscard]] std::optional<std::size_t> groupOf(ObjectId id) const;
  [[nodiscard]] std::span<const ObjectId> members(std::size_t group) const;

 private:
  std::vector<std::pair<ObjectId, std::size_t>> group_of_;  // ascending
  std::vector<ObjectId> members_;                           // group by group
  std::vector<std::size_t> starts_;                         // where each group begins in members_
};

}  // namespace jostle
