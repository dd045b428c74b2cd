// One object of a selection, with all that a gesture has learnt about it.
#pragma once

#include <map>

#include "contact/allowance.h"

namespace jostle {

struct Part {
  ObjectId id;
  CollisionShape shape;
  double grab_size;
  double gap;
  /// True if it only comes along with what was grabbed.
  bool is_load = false;
  /// One for each obstacle that the part is not collided with simply as it looks.
  std::map<ObjectId, Allowance> allowances{};
  SupportPlanes planes{};
  /// Copies whose faces are moved a gap inward and outward, for exact fits. They are made when first needed.
  std::array<std::optional<CollisionShape>, 2> insets{};
  /// The obstacles that it passes through for now, in ascending order. These are its own twins, and those of
  /// the other parts in its cluster.
  std::vector<ObjectId> twins{};
  /// Parts that were duplicated together and lie against each other share this number.
  std::size_t cluster = 0;
  /// The ground cover that it started in and has not yet left behind, in ascending order.
  std::vector<ObjectId> cover{};

  /// Returns true if it is not collided with this obstacle for now.
  [[nodiscard]] bool passesThrough(ObjectId other) const {
    const Allowance* allowance = allowanceAgainst(other);
    return hasTwin(other) || (allowance != nullptr && allowance->passes());
  }
  [[nodiscard]] bool hasTwin(ObjectId other) const {
    return std::binary_search(twins.begin(), twins.end(), other);
  }
  /// Returns the allowance against an obstacle, or null if there is none.
  [[nodiscard]] const Allowance* allowanceAgainst(ObjectId obstacle) const {
    const auto found = allowances.find(obstacle);
    return found == allowances.end() ? nullptr : &found->second;
  }
};

}  // namespace jostle
