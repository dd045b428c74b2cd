// Which props a chain of contacts joins to something fixed.
#pragma once

#include <set>

#include "dressing/audit/audited_set.h"

namespace jostle {

/// Keeps the chains that it has found as a forest, so that a move only puts in doubt what hung on the mover.
class Joins {
 public:
  explicit Joins(const AuditedSet& set);

  /// Returns true if the prop is known to be joined. This makes no search.
  [[nodiscard]] bool isKnown(PropId prop) const {
    return set_.isAnchor(prop) || holders_[set_.world().slotOf(prop)] != kNoHolder;
  }
  /// Records that a prop touches one that is known to be joined.
  void join(PropId prop, PropId holder);
  /// Returns nothing if the prop is joined. Otherwise returns it, and all that it touches directly or not.
  std::vector<PropId> islandOf(PropId prop);
  /// Keeps searches from passing through a twin, whose original touches all that it does.
  void leaveOut(PropId twin) { left_out_.insert(twin); }
  /// Call this when a prop has moved or has been removed.
  void forget(PropId prop);

  /// Returns true if one object is near enough to hold another.
  [[nodiscard]] bool holds(ObjectId holder, ObjectId held) const;

 private:
  static constexpr PropId kNoHolder = -1;

  const AuditedSet& set_;
  HashSet<PropId> left_out_;
  std::vector<PropId> holders_;
  HashMap<PropId, std::vector<PropId>> held_;  // some may have found another holder since
  std::vector<PropId> last_island_;            // empty once anything has moved
  std::set<PropId> in_last_island_;
};

}  // namespace jostle
