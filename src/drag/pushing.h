// The objects that a gesture may push, and how each makes way.
#pragma once

#include <map>
#include <memory>

#include "drag/mover.h"
#include "drag/task.h"

namespace jostle {

/// Which group each pushable object is in.
class PushGroups {
 public:
  /// Leaves out what is grabbed or ignored. Throws InputError if an object is in two groups.
  PushGroups(const GrabOptions& options, std::span<const ObjectId> grabbed);

  [[nodiscard]] std::vector<ObjectId> ids() const;
  [[nodiscard]] std::optional<std::size_t> groupOf(ObjectId id) const;
  [[nodiscard]] std::span<const ObjectId> members(std::size_t group) const;

 private:
  std::vector<std::pair<ObjectId, std::size_t>> group_of_;  // ascending
  std::vector<ObjectId> members_;                           // group by group
  std::vector<std::size_t> starts_;
};

class Pushed;

/// Moves pushed objects in the world as it goes.
class Pushing {
 public:
  /// `lead` is the selection that the user holds. The groups must outlive this.
  Pushing(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore);
  Pushing(const Pushing&) = delete;
  Pushing& operator=(const Pushing&) = delete;
  Pushing(Pushing&&) = delete;
  Pushing& operator=(Pushing&&) = delete;
  ~Pushing();

  void beginEvent();
  /// Call before a paused solve goes on: the world holds the lead as it was shown.
  void resume() { place(lead_); }
  /// Call when anything was moved without regard to collisions.
  void resurvey();

  [[nodiscard]] bool mayPush(ObjectId id) const { return groups_.groupOf(id).has_value(); }
  /// Moves the pushable object of `met` out of the way that `pusher` wants to go. Gives the share of that
  /// way which it made room for: zero if it is jammed, and then nothing has changed.
  Task<double> shove(Mover& pusher, const CastHit& met, const Pose& to, Budget& budget);
  /// Call when a selection has moved, or will move no more and so `rests` on some things. If it is the lead,
  /// whatever was shoved further than it needed comes back to rest against it. True if anything moved.
  bool closeUp(Mover& pusher, std::span<const Contact> rests = {});
  /// Differs whenever something has been pushed in between.
  [[nodiscard]] std::uint64_t moves() const { return moves_; }

  /// Every object that is, or at an earlier call was, away from its place at the grab. Ascending.
  const std::vector<ObjectId>& pushed();
  /// Puts everything back, bit for bit.
  void undo();

 private:
  struct Shove {
    Pushed* pushed;
    Mover::Saved before;
  };

  Pushed& pushedOf(std::size_t group);
  void place(Mover& mover);
  void forgetTries();
  /// How far it may go in one shove, if that is through empty space.
  [[nodiscard]] double freeRun(Pushed& pushed, Vec3 direction);
  void survey(Pushed& pushed);
  /// Call before it moves, since others have.
  void lookAgain(Pushed& pushed);
  [[nodiscard]] std::optional<Senior> seniorOf(ObjectId id, const Pushed& junior);

  World& world_;
  Mover& lead_;
  const PushGroups& groups_;
  std::vector<ObjectId> ignore_;
  std::map<std::size_t, std::unique_ptr<Pushed>> met_;
  /// Since the lead last moved, pushers before what they pushed.
  std::vector<Shove> shoves_;
  std::vector<Pushed*> tried_;
  /// By seniority.
  std::vector<Pushed*> surveyed_;
  std::vector<ObjectId> pushed_;
  std::uint64_t moves_ = 0;
};

}  // namespace jostle
