// A selection at a pose that is known to be clear, and what it would meet on the way to another.
#pragma once

#include "base/tolerances.h"
#include "collision/shape_cast.h"
#include "drag/selection.h"

namespace jostle {

/// One triangle of a part and one of an obstacle.
struct ContactId {
  Part* part = nullptr;
  ObjectId obstacle = 0;
  TrianglePair pair;
  friend bool operator==(const ContactId&, const ContactId&) = default;
};

struct CastHit {
  ContactId touch;
  Impact impact;
  /// True if the step could not start, in which case none of it is known to be clear.
  bool at_once = false;
};

struct ContactPoint {
  ContactId touch;
  PlacedPair placed;
  ClosestPoints apart;
};

class Mover {
 public:
  explicit Mover(Selection& selection) : selection_(selection) {}

  [[nodiscard]] Selection& selection() const { return selection_; }
  [[nodiscard]] const Pose& pose() const { return pose_; }
  /// The caller vouches that the pose is clear.
  void moveTo(const Pose& pose);
  /// Starts afresh at a pose that may touch or be sunk. Lifts the selection off what it merely touches.
  /// A lift along the `barred` directions will be hidden from the user, so none may exceed the least gap.
  void restart(const Pose& pose, std::span<const Vec3> barred);
  /// Call after changing an allowance.
  void forgetTouches() { near_.clear(); }
  void obstaclesMoved() { near_is_stale_ = true; }

  /// Where an allowance holds the selection back from a surface that it does not really touch, sets
  /// that allowance aside. True if that changed anything.
  bool dropPhantoms();

  /// What first blocks the straight way to `to`. Unless it is at once, the way is clear up to its halt.
  /// A halt within `soon` gaps of travel counts as at once.
  std::optional<CastHit> sweepTo(const Pose& to, double soon = kStopGaps);
  /// The very first pair of that part and that obstacle to meet. Only its normal is sure to be the surfaces'.
  CastHit earliest(const CastHit& block, const Pose& to);
  /// Whether this one pair would block the way to `to` at once.
  [[nodiscard]] bool holds(const ContactId& touch, const Pose& to, double soon) const;
  /// Translates as far as is clear, and returns the distance.
  double travel(Vec3 by) { return travel(by, sweepTo(shifted(pose_, by))); }
  /// The same, where that way has just been swept.
  double travel(Vec3 by, const std::optional<CastHit>& block);
  /// Whether a shift of a gap or two would at most bring the selection flush with its obstacles.
  bool isFlushAfter(Vec3 by);

  /// The distance at which the pair rests.
  [[nodiscard]] double gapOf(const ContactId& touch) const {
    return selection_.gapsAgainst(*touch.part, touch.obstacle).rest;
  }
  [[nodiscard]] ContactPoint measure(const ContactId& touch) const;
  [[nodiscard]] PlacedPair place(const ContactId& touch) const;
  /// From the pivot to the blocked point, as it was at the grab.
  [[nodiscard]] Vec3 armOf(const CastHit& block) const;
  /// How far the blocked point would travel on the way to `to`.
  [[nodiscard]] Vec3 travelOf(const CastHit& block, const Pose& to) const;
  /// Up to `most` pairs of a part and an obstacle that are within so many gaps.
  [[nodiscard]] std::vector<ContactId> touchesWith(Part& part, ObjectId obstacle, double gaps,
                                                   std::size_t most) const;
  /// Learns of a pair or two with each obstacle that the selection rests on.
  void feelAround();
  /// What the selection has lately been blocked by, and still rests on.
  std::vector<Contact> contacts();

  /// For trying something and taking it back.
  struct Saved {
    Pose pose;
    std::vector<ContactPoint> known;
    std::vector<std::map<ObjectId, Allowance>> allowances;
  };
  [[nodiscard]] Saved save() const;
  void restore(const Saved& saved);

 private:
  [[nodiscard]] Motion motionOf(const Part& part, ObjectId obstacle, const Pose& to) const;
  [[nodiscard]] double atOnce(const Pose& to, double soon) const;
  [[nodiscard]] std::optional<Impact> impactOf(const ContactPoint& known, const Pose& to, double limit) const;
  void refreshNear();
  void liftOffTouches(std::span<const Vec3> barred);
  /// Calls `visit(part, obstacle)` for each obstacle whose box a part may meet.
  template <class Visit>
  void forEachMeeting(const Pose& to, const double& limit, const Visit& visit);

  Selection& selection_;
  Pose pose_;
  /// Pairs that blocked and are still near. Testing them first spares most steps a walk of the trees.
  std::vector<ContactPoint> near_;
  bool near_is_stale_ = false;
};

}  // namespace jostle
