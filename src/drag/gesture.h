// One gesture on checked input, which follows the wanted pose, event by event. It reads the world and leaves
// writing the selection to the caller.
#pragma once

#include "base/tolerances.h"
#include "drag/aim.h"
#include "drag/allowed_dofs.h"
#include "drag/pushing.h"

namespace jostle {

class Gesture {
 public:
  /// What was wanted, and where the selection was, between two events.
  struct Bookmark {
    Pose collided;
    Pose wanted;
    Pose shown;
    Vec3 axis;
    double angle;
    double skipped;
  };

  /// The ids after the first `own_count` are load.
  Gesture(const World& world, std::span<const ObjectId> ids, const GrabOptions& options,
          double seam_gaps = kSeamGaps, std::size_t own_count = SIZE_MAX);
  Gesture(const Gesture&) = delete;
  Gesture& operator=(const Gesture&) = delete;
  Gesture(Gesture&&) = delete;
  Gesture& operator=(Gesture&&) = delete;
  ~Gesture() = default;

  DragResult move(Vec3 offset, bool through);
  /// `axis` must be of unit length.
  DragResult rotate(Vec3 axis, double angle, bool through);
  DragResult scale(Vec3 factors, bool through);
  DragResult place(Aim aim);

  [[nodiscard]] const AllowedDofs& dofs() const { return dofs_; }

  /// Call this before the first event. `world` must be the gesture's own, and `groups` must outlive it.
  void allowPushing(World& world, const PushGroups& groups, std::vector<ObjectId> ignore);
  void undoPushing();
  void reportTo(Selection::Witness witness) { selection_.reportTo(std::move(witness)); }
  /// Sets when, and after how many steps, an event pauses.
  void limitEvents(Deadline due, std::uint32_t steps) { budget_.limit(due, steps); }
  [[nodiscard]] std::uint32_t stepsTaken() const { return budget_.taken(); }

  /// Call this when obstacles were added, moved or removed.
  void worldChanged();
  [[nodiscard]] Bookmark bookmark() const {
    return {mover_.pose(), wanted_, shown_, axis_, angle_, skipped_};
  }
  /// Takes back an event that has thrown. The world must be as it was before that event.
  void returnTo(const Bookmark& before);

  /// Returns the matrix, after the last event, of an object that had `grabbed` at the grab.
  [[nodiscard]] Affine matrixOf(const Affine& grabbed) const {
    return selection_.grip().carry(grabbed, shown_);
  }

 private:
  void wantTurn(Vec3 axis, double angle);
  void bedIn(const Seat& seat);
  DragResult stay();
  DragResult follow(bool moving, bool through);
  DragResult jumpToWanted();
  void beginSolve();
  Task<bool> solve(bool moving);
  DragResult resultAt(Status status);
  /// Drops the last answer, and the solve that was under way.
  void forget();
  static void setContacts(DragResult& result, std::vector<Contact> contacts);
  [[nodiscard]] bool isWanted(const Pose& pose) const;
  Pose flushPose();

  AllowedDofs dofs_;
  Selection selection_;
  Mover mover_;
  std::optional<Pushing> pushing_;
  std::optional<Seater> seater_;  // made by the first place
  Budget budget_;

  bool give_way_;
  bool tilt_;
  double seam_gaps_;

  Pose wanted_;
  /// The wanted turn, as it was last given.
  Vec3 axis_;
  double angle_ = 0;
  /// Whole turns about `axis_` that are wanted, but left out of the pose's `turn_left`.
  double skipped_ = 0;
  /// The pose that the user sees. The mover's keeps a gap from everything, but this one may be exactly flush.
  Pose shown_;
  /// The answer to the last event, while it would also answer the same question again.
  std::optional<DragResult> settled_;
  bool surveyed_ = false;
  bool was_unfinished_ = false;
  bool world_as_grabbed_ = true;
  /// Once this is set, a pose near the start may be on the far side of a thin obstacle.
  bool has_left_start_ = false;
  /// The solve that an unfinished event paused. It comes last, since it refers to the rest.
  std::optional<Task<bool>> solving_;
};

}  // namespace jostle
