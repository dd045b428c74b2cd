// Settles any number of groups, a few at a time, until none of them moves.
#pragma once

#include <set>

#include "dressing/tumble.h"

namespace jostle {

class SettleScheduler {
 public:
  /// `heard` is told how many groups have had their first turn, and may throw.
  SettleScheduler(Transaction& transaction, MassCache& masses, const TumbleSettings& settings,
                  std::span<const Group> groups, std::function<void(std::size_t)> heard);

  /// Returns the indices of the groups that landed. The others are where they were before the edit.
  std::vector<std::size_t> settle();

 private:
  struct Prop {
    const Group* ids = nullptr;
    bool loose = true;
    bool waiting = false;
    bool seen = false;
    bool accompanied = false;  ///< Its company has been looked for.
    /// True if it rests on something that is not loose.
    bool grounded = false;
    /// Whether anything at or round it has changed since it was last tried with its load.
    bool stale = true;
    std::vector<std::size_t> supports;
    std::vector<std::size_t> riders;
  };

  void enqueue(std::size_t prop);
  void wakeAround(std::size_t prop);
  void move(std::span<const std::size_t> props, std::span<const Affine> motions);
  void takeTurn(std::size_t prop);
  std::vector<std::size_t> companyOf(std::size_t prop);
  std::optional<std::vector<ObjectId>> lower(std::span<const std::size_t> props);
  void lowerAlone(std::size_t prop);
  void giveUp(std::size_t prop);
  void setSupports(std::size_t prop, std::span<const ObjectId> ids);
  [[nodiscard]] std::vector<std::size_t> withLoad(std::size_t prop) const;
  bool tryLoad(std::span<const std::size_t> props);
  bool tryLoads();
  void drain();

  Transaction& transaction_;
  const World& world_;
  MassCache& masses_;
  TumbleSettings settings_;
  std::function<void(std::size_t)> heard_;
  std::function<void()> heartbeat_;
  std::vector<Prop> props_;
  std::unordered_map<ObjectId, std::size_t> prop_of_;
  /// By the height of the lowest point.
  std::set<std::pair<double, std::size_t>> queue_;
  std::size_t seen_ = 0;
  std::size_t turns_left_;
};

}  // namespace jostle
