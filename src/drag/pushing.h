// Pushing: how the objects that a gesture may push make way for it.
#pragma once

#include <map>
#include <memory>

#include "drag/push_groups.h"
#include "drag/solve_context.h"

namespace jostle {

struct PushedBody;

/// Writes pushed objects to the world as it moves them.
class Pushing final : public PushHook {
 public:
  /// `lead` is the selection that the user holds. The groups must outlive this.
  Pushing(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore);
  Pushing(const Pushing&) = delete;
  Pushing& operator=(const Pushing&) = delete;
  Pushing(Pushing&&) = delete;
  Pushing& operator=(Pushing&&) = delete;
  ~Pushing() override;

  void beginEvent();
  /// Call this before a paused solve goes on, since the world then holds the lead as it was shown.
  void resume() { place(lead_); }
  /// Call this instead of beginEvent when anything was moved without regard to collisions.
  void resurvey();

  [[nodiscard]] bool mayPush(ObjectId id) const override { return groups_.groupOf(id).has_value(); }
  Task<double> shove(Mover& pusher, const CastHit& met, const Pose& to, Budget& budget) override;
  bool afterStep(Mover& mover) override { return &mover == &lead_ && closeUp({}); }
  [[nodiscard]] std::uint64_t moves() const override { return moves_; }

  /// Brings back whatever was shoved further than it needed to be, until it touches again. The objects that
  /// the lead `rests` on stay where they are. Returns true if anything moved.
  bool closeUp(std::span<const Contact> rests);
  /// Returns every object that is, or at an earlier call was, away from its place at the grab, in ascending
  /// order.
  const std::vector<ObjectId>& pushed();
  /// Puts everything back, bit for bit.
  void undo();

 private:
  /// How one body is to make way.
  struct Plan {
    Vec3 into;       // the contact's normal, pointing at the body
    Vec3 direction;  // the unit direction in which the body is driven
    double depth;    // how far it must yield along `into`
    double share;    // the share of the pusher's step that this makes room for
    double gap;
  };

  /// A shove that may yet be taken back.
  struct Shove {
    PushedBody* body;
    Mover::Saved before;
  };

  PushedBody& bodyOf(ObjectId id);
  [[nodiscard]] std::optional<Plan> planShove(const Mover& pusher, PushedBody& body, const CastHit& hit,
                                              const Pose& to);
  void prepare(PushedBody& body);
  [[nodiscard]] Vec3 wayFor(const PushedBody& body, const Plan& plan) const;
  bool keepIfYielded(PushedBody& body, const Plan& plan, Vec3 moved);
  void takeBackShovesFrom(std::size_t first);
  void slideBack(PushedBody& body, const Pose& start);
  void place(Mover& mover);
  void forgetTries();
  [[nodiscard]] double freeRun(PushedBody& body, Vec3 direction);
  void survey(PushedBody& body);
  void lookAgain(PushedBody& body);
  [[nodiscard]] std::optional<Senior> seniorOf(ObjectId id, const PushedBody& junior);

  World& world_;
  Mover& lead_;
  const PushGroups& groups_;
  std::vector<ObjectId> ignore_;
  /// The body of each group that has been met.
  std::map<std::size_t, std::unique_ptr<PushedBody>> met_;
  /// The shoves since the lead last moved, with pushers before what they pushed.
  std::vector<Shove> shoves_;
  /// The bodies that were asked to make way since the lead last moved, whether or not they did.
  std::vector<PushedBody*> tried_;
  /// The bodies that have been surveyed, most senior first.
  std::vector<PushedBody*> surveyed_;
  std::vector<ObjectId> pushed_;
  std::uint64_t moves_ = 0;
};

}  // namespace jostle
