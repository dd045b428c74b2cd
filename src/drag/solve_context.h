// What the constrained moves of one mouse event share.
#pragma once

#include "drag/budget.h"
#include "drag/mover.h"
#include "drag/task.h"

namespace jostle {

/// How the solver asks for an obstacle to be pushed out of its way. Pushing runs the solver in turn, on the
/// object that is pushed, so the solver knows it only through this interface.
class PushHook {
 public:
  PushHook() = default;
  PushHook(const PushHook&) = delete;
  PushHook& operator=(const PushHook&) = delete;
  PushHook(PushHook&&) = delete;
  PushHook& operator=(PushHook&&) = delete;
  virtual ~PushHook() = default;

  [[nodiscard]] virtual bool mayPush(ObjectId id) const = 0;
  /// Moves the pushable object in `hit` out of the pusher's way to `to`, and returns the share of that way
  /// which it made room for. It may take the pusher along by that share. If the object is jammed, it returns
  /// zero, and `hit` becomes the contact that holds the pusher, which may be another.
  virtual Task<double> shove(Mover& pusher, CastHit& hit, const Pose& to, Budget& budget) = 0;
  /// Hears that a contact holds a mover, in a move that was not allowed to push.
  virtual void passOver(Mover& mover, const ActiveContact& contact) = 0;
  /// Hears that a mover has taken a step. Returns true if that made any pushed object move.
  virtual bool afterStep(Mover& mover) = 0;
  /// Returns a count that changes whenever something is pushed.
  [[nodiscard]] virtual std::uint64_t moves() const = 0;
};

struct SolveContext {
  Budget& budget;
  PushHook* pushing = nullptr;  ///< Null if nothing can be pushed.
  PushHook* resting = nullptr;  ///< The hook, if there is one but this move may not push.

  [[nodiscard]] bool mayPush(ObjectId id) const { return pushing != nullptr && pushing->mayPush(id); }
  [[nodiscard]] std::uint64_t pushes() const { return pushing != nullptr ? pushing->moves() : 0; }
  [[nodiscard]] SolveContext withoutPushing() const { return {budget, nullptr, pushing}; }
};

}  // namespace jostle
