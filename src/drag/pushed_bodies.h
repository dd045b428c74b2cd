// The pushable objects that a gesture has met, and the order of seniority that decides how two of them
// collide.
#pragma once

#include <deque>

#include "base/hash_tables.h"
#include "base/safepoint.h"
#include "drag/push_groups.h"
#include "drag/pushed_body.h"

namespace jostle {

/// Calls `change` on each item, with safepoints between. If one of those throws, the other items are changed
/// before the error goes on, since bodies that move together would be in each other if only some had moved.
template <class Items, class Change>
void changeAll(Items& items, const Change& change) {
  auto item = items.begin();
  try {
    for (; item != items.end(); ++item) {
      safepoint();
      change(*item);
    }
  } catch (...) {
    const Supervisor::Scope unsupervised(nullptr);
    std::for_each(item, items.end(), change);
    throw;
  }
}

class PushedBodies {
 public:
  /// `lead` is the selection that the user holds. The groups must outlive this.
  PushedBodies(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore);

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] Mover& lead() const { return lead_; }
  [[nodiscard]] bool isLead(ObjectId id) const { return lead_.selection().partOf(id) != nullptr; }
  [[nodiscard]] bool mayPush(ObjectId id) const { return groups_.groupOf(id).has_value(); }
  /// Returns the body that an object belongs to, or null if it is fixed or has not been met.
  [[nodiscard]] PushedBody* find(ObjectId id) const {
    const std::optional<std::size_t> group = groups_.groupOf(id);
    return group ? of_group_[*group] : nullptr;
  }
  /// Returns the body that a pushable object belongs to, making it if it has not been met before.
  PushedBody& of(ObjectId id);
  /// Returns the bodies that this event has met, and those that still need looking after from earlier ones.
  /// The rest lie where they were left, and cost nothing.
  [[nodiscard]] const std::vector<PushedBody*>& awake() const { return awake_; }
  /// Returns the largest gap of the lead and of the bodies that have been surveyed.
  [[nodiscard]] double widestGap() const { return std::max(lead_.selection().widestGap(), widest_gap_); }
  /// Returns a count that grows with each call of `shift`.
  [[nodiscard]] std::uint64_t shifts() const { return shifts_; }

  /// Call this before casting a body. It surveys a new one, and tells it that the others have moved.
  void prepare(PushedBody& body);
  /// Renews every body's limits, and puts each back where it is collided.
  void beginEvent();
  /// Surveys again every body that has been surveyed, in the same order.
  void resurvey();

  /// Writes a mover's parts to the world, so that the others collide with it where it now is.
  void place(Mover& mover);
  void place(const PushedBody& body) { body.placeIn(world_, body.mover.pose()); }
  /// Moves a body along a way that has been cast and found clear, and writes it to the world.
  void shift(PushedBody& body, Vec3 by);
  /// Writes a body to the world a little away from where it is collided, until the next event begins.
  void show(PushedBody& body, Vec3 by);

  /// Returns every object that is, or at an earlier call was, away from its place at the grab, in ascending
  /// order.
  const std::vector<ObjectId>& pushed();
  /// Returns true if any object is away from its place at the grab now.
  [[nodiscard]] bool hasDisplacedAny() const;
  /// Puts each body where the world has it, and returns true if any was elsewhere.
  bool takePosesFromWorld();
  /// Puts everything back, bit for bit.
  void undo();

 private:
  void wake(PushedBody& body);
  void survey(PushedBody& body);
  [[nodiscard]] std::optional<Senior> seniorOf(ObjectId id, const PushedBody& junior) const;

  World& world_;
  Mover& lead_;
  const PushGroups& groups_;
  std::vector<ObjectId> ignore_;  // ascending
  std::deque<PushedBody> met_;
  std::vector<PushedBody*> of_group_;  // null for a group that has not been met
  std::vector<PushedBody*> awake_;
  std::vector<PushedBody*> surveyed_;  // most senior first
  double widest_gap_ = 0;
  /// For each pushable object that a surveyed body has an allowance against, the furthest that one reaches.
  HashMap<ObjectId, double> allowed_reach_;
  std::uint64_t shifts_ = 0;
  std::vector<ObjectId> pushed_;
  std::vector<const PushedBody*> unreported_;  // met, but not in `pushed_`
};

}  // namespace jostle
