// Carrying: which groups go first when a tangle is separated, and what each takes with it.
#pragma once

#include "base/hash_tables.h"
#include "dressing/obstruction.h"

namespace jostle {

/// What lies on a group that is about to move.
struct Cargo {
  /// The objects that move with it.
  std::vector<ObjectId> carried;
  /// The objects that cannot, and that it must therefore stay under.
  std::vector<ObjectId> pinning;
};

class Carrying {
 public:
  /// `holders` has, for each group, the objects that it overlaps.
  Carrying(const World& world, std::span<const Group> groups, std::span<const std::vector<ObjectId>> holders);

  /// Returns the groups that overlap something, in the order in which they should leave.
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  /// Returns the cargo of a group that now overlaps these objects, which must ascend.
  [[nodiscard]] Cargo cargoOf(std::size_t group, std::span<const ObjectId> holders) const;
  /// Records that a group has come clear by this shift, with these objects on it.
  void noteMove(std::size_t group, Vec3 shift, std::span<const ObjectId> carried);

 private:
  struct Rank {
    double size = 0;
    int level = 0;  ///< How many bearers are beneath it. The highest goes first.
    int delay = 0;  ///< How many carriers it waits for.
  };

  [[nodiscard]] std::optional<std::size_t> groupOf(ObjectId id) const;
  [[nodiscard]] Group propOf(ObjectId id) const;
  [[nodiscard]] double sizeOfProp(ObjectId id) const;
  [[nodiscard]] bool isTangled(ObjectId id) const;
  void examine(std::size_t group, std::span<const ObjectId> holders);
  [[nodiscard]] std::optional<double> riseOutOfSlab(std::size_t group, ObjectId id) const;
  [[nodiscard]] std::vector<std::size_t> bearersOf(std::size_t group,
                                                   std::span<const ObjectId> holders) const;
  [[nodiscard]] std::optional<std::size_t> sunkCarrierOf(
      std::size_t group, std::span<const std::vector<ObjectId>> holders) const;
  [[nodiscard]] std::vector<ObjectId> lyingOn(std::size_t group, std::span<const ObjectId> holders) const;
  [[nodiscard]] double liftOf(std::size_t group, std::span<const ObjectId> holders) const;
  [[nodiscard]] bool isLifted(std::size_t group, const Group& body, const Obstruction& met,
                              double lift) const;
  void addWhatIsLifted(std::size_t group, std::span<const ObjectId> holders, Group& body) const;

  const World& world_;
  std::span<const Group> groups_;
  HashMap<ObjectId, std::size_t> group_of_;
  std::vector<double> sizes_;
  std::vector<Rank> ranks_;
  std::vector<bool> is_deep_;  // in others of its own size
  /// For a group that started in the same place as a copy of itself, how far it has risen since.
  std::vector<std::optional<double>> copy_rises_;
  std::vector<bool> tangled_;  // nobody's load
  std::vector<std::size_t> order_;
};

/// Returns true if the middle of an object is over some part of a group.
bool liesOver(const World& world, ObjectId id, const Group& group);

}  // namespace jostle
