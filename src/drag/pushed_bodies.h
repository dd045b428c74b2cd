// The pushable objects that a gesture has met, and the order of seniority that decides how two of them
// collide.
#pragma once

#include <map>
#include <memory>

#include "drag/push_groups.h"
#include "drag/pushed_body.h"

namespace jostle {

class PushedBodies {
 public:
  /// `lead` is the selection that the user holds. The groups must outlive this.
  PushedBodies(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore)
      : world_(world), lead_(lead), groups_(groups), ignore_(std::move(ignore)) {}

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] Mover& lead() const { return lead_; }
  [[nodiscard]] bool isLead(ObjectId id) const { return lead_.selection().partOf(id) != nullptr; }
  [[nodiscard]] bool mayPush(ObjectId id) const { return groups_.groupOf(id).has_value(); }
  /// Returns the body that an object belongs to, or null if it is fixed or has not been met.
  [[nodiscard]] PushedBody* find(ObjectId id) const;
  /// Returns the body that a pushable object belongs to, making it if it has not been met before.
  PushedBody& of(ObjectId id);
  /// Returns the bodies that have been surveyed, most senior first. No other has moved since the survey.
  [[nodiscard]] std::span<PushedBody* const> surveyed() const { return surveyed_; }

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
  /// Puts everything back, bit for bit.
  void undo();

 private:
  void survey(PushedBody& body);
  [[nodiscard]] std::optional<Senior> seniorOf(ObjectId id, const PushedBody& junior) const;

  World& world_;
  Mover& lead_;
  const PushGroups& groups_;
  std::vector<ObjectId> ignore_;
  /// The body of each group that has been met.
  std::map<std::size_t, std::unique_ptr<PushedBody>> met_;
  std::vector<PushedBody*> surveyed_;
  std::vector<ObjectId> pushed_;
};

}  // namespace jostle
