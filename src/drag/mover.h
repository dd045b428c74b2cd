// The mover: a selection at a pose that is known to be clear. It casts the selection toward other poses, and
// caches the contacts that those casts find.
#pragma once

#include "drag/selection.h"

namespace jostle {

class Mover {
 public:
  explicit Mover(Selection& selection) : selection_(selection) {}

  [[nodiscard]] Selection& selection() const { return selection_; }
  [[nodiscard]] const Pose& pose() const { return pose_; }
  /// Sets the pose. The caller vouches that it is clear, or will call `restart` before the next cast.
  void moveTo(const Pose& pose);
  /// Surveys a pose that may touch or be sunk, and lifts the selection off what it merely touches. A lift
  /// along the `barred` directions will be hidden from the user, and so is kept small.
  void restart(const Pose& pose, std::span<const Vec3> barred);
  /// Empties the contact cache. Call it after changing an allowance.
  void forgetContacts() { cache_.clear(); }
  void obstaclesMoved() { cache_is_stale_ = true; }

  /// Sets aside an allowance that holds the selection back from a surface which it does not really touch.
  /// Returns true if there was one.
  bool dropPhantomContact();

  /// Returns what first blocks the straight way to `to`. Unless that is at once, the way is clear up to its
  /// halt. A halt within `soon` gaps of travel counts as at once.
  std::optional<CastHit> castTo(const Pose& to, double soon = kStopGaps);
  /// Returns the very first pair to meet, of the part and the obstacle in `hit`. Only that pair's normal is
  /// sure to be the surfaces' own.
  CastHit earliest(const CastHit& hit, const Pose& to);
  /// Returns true if this one contact would block the way to `to` at once.
  [[nodiscard]] bool blocksAtOnce(const ContactId& contact, const Pose& to, double soon) const;
  /// Translates as far along `by` as is clear, and returns the distance.
  double travel(Vec3 by) { return travel(by, castTo(shifted(pose_, by))); }
  /// Translates as far along `by` as is clear, given the result of casting that way just now.
  double travel(Vec3 by, const std::optional<CastHit>& hit);
  /// Returns true if the selection may be shown with this shift. It must be of a gap or two, and at most
  /// bring the selection flush with its obstacles.
  bool mayShowAfter(Vec3 by);

  /// Returns the distance at which a contact rests.
  [[nodiscard]] double restGap(const ContactId& contact) const {
    return selection_.gapsAgainst(selection_.partIn(contact), contact.obstacle).rest;
  }
  /// Returns the gap of the part in a contact, whatever its allowance.
  [[nodiscard]] double ownGap(const ContactId& contact) const { return selection_.partIn(contact).gap; }
  [[nodiscard]] PlacedPair place(const ContactId& contact) const;
  [[nodiscard]] ContactPoint measure(const ContactId& contact) const { return {contact, place(contact)}; }
  /// Returns the vector from the pivot to the point that was hit, as it was at the grab.
  [[nodiscard]] Vec3 armOf(const CastHit& hit) const;
  /// Returns how far the point that was hit would travel on the way to `to`.
  [[nodiscard]] Vec3 travelOf(const CastHit& hit, const Pose& to) const;
  /// Returns up to `most` contacts between a part and an obstacle that are within so many gaps.
  [[nodiscard]] std::vector<ContactId> contactsWithin(std::size_t part, ObjectId obstacle, double gaps,
                                                      std::size_t most) const;
  /// Caches a contact or two with each obstacle that the selection rests on.
  void feelAround();
  /// Returns the cached contacts that the selection still rests on, as the user sees them.
  std::vector<Contact> contacts();

  /// All that is needed to try something and take it back.
  struct Saved {
    Pose pose;
    std::vector<ContactPoint> cache;
    std::vector<std::map<ObjectId, Allowance>> allowances;
  };
  [[nodiscard]] Saved save() const;
  void restore(const Saved& saved);

 private:
  /// Returns the gap in which a contact's nearness is counted. A narrower allowance does not narrow it.
  [[nodiscard]] double nearGap(const ContactId& contact) const {
    return std::max(restGap(contact), ownGap(contact));
  }
  [[nodiscard]] Motion motionOf(const Part& part, ObjectId obstacle, const Pose& to) const;
  [[nodiscard]] double timeToTravel(const Pose& to, double gaps) const;
  [[nodiscard]] std::optional<Impact> impactOf(const ContactPoint& contact, const Pose& to,
                                               double limit) const;
  void refreshCache();
  void remember(const ContactId& contact);
  void liftOffTouches(std::span<const Vec3> barred);
  template <class Visit>
  void forEachCandidate(const Pose& to, const double& limit, const Visit& visit);

  Selection& selection_;
  Pose pose_;
  /// The contacts that have blocked and are still near. Testing them first spares most casts the mid phase.
  std::vector<ContactPoint> cache_;
  bool cache_is_stale_ = false;
};

}  // namespace jostle
