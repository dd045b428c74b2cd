// The settle scheduler: makes islands of any number of groups, a few at a time, until none of them moves.
#pragma once

#include <set>

#include "base/hash_tables.h"
#include "dressing/side_by_side.h"
#include "dressing/tumble.h"
#include "jostle/reasons.h"
#include "scene/transaction.h"

namespace jostle {

class SettleScheduler {
 public:
  enum class Start {
    kAnywhere,
    /// Each group has just come down, so it is likely to need no drop.
    kLanded,
  };

  /// `heard` is told how many groups have had their first turn, and may throw.
  SettleScheduler(Transaction& transaction, ShapeCache& shapes, const TumbleSettings& settings,
                  std::span<const Group> groups, std::function<void(std::size_t)> heard);

  /// Settles the groups, and returns the indices of those that landed or ran out of steps. The others may
  /// have moved; moveOrLeave() puts them back. Call it only once.
  std::vector<std::size_t> settle(Start start = Start::kAnywhere);
  /// After settle(), returns why each other group did not land, and which of those returned ran out of steps.
  [[nodiscard]] const Reasons<std::size_t>& reasons() const { return reasons_; }

 private:
  struct Prop {
    const Group* ids = nullptr;
    std::vector<Affine> start;
    std::size_t moves = 0;
    bool loose = true;         ///< False if it has no triangles, or nothing to land on.
    bool waiting = false;      ///< True while it is in the queue.
    bool seen = false;         ///< True once it has had its first turn.
    bool accompanied = false;  ///< True once it has been part of a search for company.
    /// True if it rests on something that is not loose.
    bool grounded = false;
    bool was_grounded = false;  ///< True if it ever has.
    /// True if anything at or round it has changed since it was last tried with its load.
    bool stale = true;
    std::vector<std::size_t> supports;  ///< The props that it rests on.
    std::vector<std::size_t> riders;    ///< The props that rest on it.
  };

  /// What would become of a prop by itself, or of a prop and its load, if they were tumbled now.
  struct Trial {
    bool is_wedged = false;
    TumbleResult result;
    /// The motion of each prop.
    std::vector<Affine> motions;
  };

  [[nodiscard]] Trial tryOut(std::span<const std::size_t> props) const;
  [[nodiscard]] double largestGap(const Group& ids) const;
  void forgetTrials();
  void enqueue(std::size_t prop);
  void wakeAround(std::size_t prop);
  void move(std::span<const std::size_t> props, std::span<const Affine> motions);
  void takeTurn(std::size_t prop);
  std::vector<std::size_t> companyOf(std::size_t prop);
  std::optional<std::vector<ObjectId>> lower(std::span<const std::size_t> props);
  void lowerAlone(std::size_t prop);
  void giveUp(std::size_t prop, Reason reason);
  [[nodiscard]] Reason whyNothingIsBeneath(std::size_t prop) const;
  void setSupports(std::size_t prop, std::span<const ObjectId> ids);
  [[nodiscard]] std::vector<std::size_t> withLoad(std::size_t prop) const;
  bool tryLoads();
  void drain();
  [[nodiscard]] std::vector<bool> findSupported() const;
  void explainRestless();

  Transaction& transaction_;
  const World& world_;
  ShapeCache& shapes_;
  TumbleSettings settings_;
  std::function<void(std::size_t)> heard_;
  std::vector<Prop> props_;
  HashMap<ObjectId, std::size_t> prop_of_;
  /// The props that wait for a turn, ordered by the heights of their lowest points.
  std::set<std::pair<double, std::size_t>> queue_;
  Reasons<std::size_t> reasons_;
  std::size_t seen_ = 0;
  std::size_t turns_left_;
  Start start_ = Start::kAnywhere;
  /// The trials of props alone, and with their loads, that have been made ahead of their turns.
  LookAhead<Trial> alone_;
  LookAhead<Trial> loaded_;
};

}  // namespace jostle
