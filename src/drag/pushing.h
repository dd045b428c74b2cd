// Pushing: how the objects that a gesture may push make way for it.
#pragma once

#include "drag/plough.h"
#include "drag/solve_context.h"

namespace jostle {

/// Writes pushed objects to the world as it moves them.
class Pushing final : public PushHook {
 public:
  /// `lead` is the selection that the user holds. The groups must outlive this.
  Pushing(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore);
  Pushing(const Pushing&) = delete;
  Pushing& operator=(const Pushing&) = delete;
  Pushing(Pushing&&) = delete;
  Pushing& operator=(Pushing&&) = delete;
  ~Pushing() override = default;

  void beginEvent();
  /// Call this before a paused solve goes on, since the world then holds the lead as it was shown.
  void resume() { bodies_.place(lead_); }
  /// Call this instead of beginEvent when anything was moved without regard to collisions.
  void resurvey();

  [[nodiscard]] bool mayPush(ObjectId id) const override { return bodies_.mayPush(id); }
  Task<double> shove(Mover& pusher, CastHit& met, const Pose& to, Budget& budget) override;
  void passOver(Mover& mover, const ActiveContact& contact) override;
  bool afterStep(Mover& mover) override { return &mover == &lead_ && slideAllBack({}); }
  [[nodiscard]] std::uint64_t moves() const override { return moves_; }

  /// Brings back whatever was shoved too far, and lowers whatever was lifted until it rests on something. The
  /// objects that hold the lead, among those that it `rests` on, stay where they are.
  void closeUp(std::span<const Contact> rests);
  /// Nudges pushed objects aside, so that the lead may be shown flush after a shift of a gap or two. Returns
  /// true if any was in the way.
  bool makeFlushRoom(Vec3 by);
  /// Call this last in an event. A small body is collided at the wide gap of a large pusher, where it would
  /// be seen to hover. This shows whatever was lifted resting on the lead, which is itself shown at this
  /// pose.
  void showResting(const Pose& shown);
  /// Returns true if the lead stopped at one of these contacts because a limit ran out, and not because a
  /// chain of contacts leads from it to something fixed.
  [[nodiscard]] bool gaveUp(std::span<const Contact> holds) const;
  /// Returns every object that is, or at an earlier call was, away from its place at the grab, in ascending
  /// order.
  const std::vector<ObjectId>& pushed();
  /// Returns true if any object is away from its place at the grab now. Unlike pushed(), this does not depend
  /// on when the solve was paused.
  [[nodiscard]] bool hasDisplacedAny() const { return bodies_.hasDisplacedAny(); }
  /// Puts each body where the world has it, and returns true if any was elsewhere.
  bool takePosesFromWorld() { return bodies_.takePosesFromWorld(); }
  /// Puts everything back, bit for bit.
  void undo() { bodies_.undo(); }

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
    double lifted;
  };

  Task<double> shoveAlone(Mover& pusher, const CastHit& met, const Pose& to, Budget& budget);
  [[nodiscard]] std::optional<Plan> planShove(const Mover& pusher, PushedBody& body, const CastHit& hit,
                                              const Pose& to);
  [[nodiscard]] static double sizeAt(const Mover& pusher, const PushedBody& body, const CastHit& hit);
  [[nodiscard]] double freeRun(PushedBody& body, Vec3 direction);
  [[nodiscard]] Vec3 wayFor(const PushedBody& body, const Plan& plan) const;
  void countShove(PushedBody& body);
  bool keepIfYielded(PushedBody& body, const Plan& plan, Vec3 moved);
  void takeBackShovesFrom(std::size_t first);

  // These are in lead_plough.cpp, with passOver, makeFlushRoom and gaveUp.
  Task<double> plough(CastHit& met, const Pose& to, Budget& budget);
  Task<double> ploughLead(const PloughRequest& request, CastHit& met, const Pose& to, Budget& budget);
  Task<double> ploughBody(const CastHit& met, const Pose& to, Budget& budget);
  Task<PloughResult> runPlough(const PloughRequest& request, Budget& budget);

  static void giveUp(PushedBody& body);

  void lower(Descent& descent);
  bool slideAllBack(std::span<const Contact> rests);
  void slideBack(PushedBody& body, Vec3 start);
  void forgetTries();

  PushedBodies bodies_;
  Mover& lead_;
  Vec3 up_;
  std::uint64_t moves_ = 0;
  /// True while there is too much to shove one body at a time.
  bool is_crowded_ = false;
  /// The sine of the angle at which the lead climbed when it last ploughed.
  double last_rise_ = 0;

  // These count from the start of the event.
  Vec3 event_start_;
  int lead_shoves_ = 0;
  int poor_ploughs_ = 0;  // in a row

  // These count from when the lead last moved.
  /// The shoves, with pushers before what they pushed.
  std::vector<Shove> shoves_;
  /// The bodies that were ploughed and may have gone too far, each with its offset from before.
  std::vector<std::pair<PushedBody*, Vec3>> overshoots_;
  /// The bodies that were asked to make way, whether or not they did.
  std::vector<PushedBody*> tried_;
  /// The directions in which the lead has ploughed, without riding and riding.
  std::array<std::vector<Vec3>, 2> ploughed_;

  /// The shoves that the lead's latest shove has caused.
  int knock_ons_ = 0;
};

}  // namespace jostle
