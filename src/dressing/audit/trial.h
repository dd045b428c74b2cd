// A trial: one try at mending a prop, which is kept only if it makes no new fault.
#pragma once

#include <map>
#include <set>

#include "dressing/audit/clash.h"
#include "dressing/audit/joins.h"
#include "dressing/fall.h"
#include "scene/transaction.h"

namespace jostle {

/// Why a prop had to be left, or nothing if it is now sound.
using Unmended = std::optional<Reason>;

/// What every trial of one repair shares.
struct Workshop {
  Transaction& transaction;
  const AuditedSet& set;
  ClashFinder finder;
  Joins joins;

  /// Returns every clash that one of these props has with a prop that is not among them, in either role.
  std::vector<Clash> clashesOf(std::span<const PropId> props);
  /// Returns the worst of the clashes that the prop must move for, or null.
  [[nodiscard]] const Clash* worstOf(PropId prop, std::span<const Clash> clashes) const;
  [[nodiscard]] bool mayAllMove(std::span<const PropId> props) const;
  [[nodiscard]] std::optional<Fall> fallOf(std::span<const PropId> props) const;
  /// Returns true if an object that is not in `ignore` holds the prop up.
  [[nodiscard]] bool standsOnAnyBut(PropId prop, std::span<const ObjectId> ignore) const;
  /// Returns the other props that one of these is near enough to hold, ascending.
  [[nodiscard]] std::vector<PropId> touching(std::span<const PropId> props) const;
  /// Returns a prop and all that must move with it: its load, its twins and what is buried in it.
  /// `clashes` are the prop's own.
  std::vector<PropId> withRiders(PropId prop, std::span<const Clash> clashes);
};

/// Moves props, and puts them back when it is destroyed unless it has been kept.
class Trial {
 public:
  explicit Trial(Workshop& workshop) : workshop_(workshop) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  Trial(Trial&&) = delete;
  Trial& operator=(Trial&&) = delete;
  ~Trial() { undo(); }

  /// Notes how these props stand, before they are first moved. `clashes` are theirs, if they are known.
  void enlist(std::span<const PropId> props, const std::vector<Clash>* clashes = nullptr);
  /// Shifts props, and enlists them if need be.
  void shift(std::span<const PropId> props, Vec3 by);
  /// Puts everything back. What was enlisted still is.
  void undo();
  void keep() { starts_.clear(); }

  /// Returns true if this prop has no clash to move for, and no enlisted prop has one that it had not before.
  bool hasCleared(PropId prop);
  /// Returns the props that have been enlisted, ascending.
  [[nodiscard]] std::vector<PropId> enlisted() const { return {enlisted_.begin(), enlisted_.end()}; }
  /// Returns the props that were joined and now float, among the enlisted ones and their old neighbours.
  std::vector<PropId> stranded();

 private:
  Workshop& workshop_;
  std::set<PropId> enlisted_;
  std::set<PropId> joined_;
  std::set<std::tuple<PropId, PropId, bool>> old_clashes_;  // the two props, and whether they were twins
  std::map<ObjectId, Affine> starts_;
};

}  // namespace jostle
