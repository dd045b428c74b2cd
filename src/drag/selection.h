// The objects that move as one in a gesture, and how each of them is collided with each obstacle.
#pragma once

#include "base/tolerances.h"
#include "contact/contact.h"
#include "drag/part.h"
#include "drag/pose.h"
#include "jostle/drag.h"
#include "scene/query.h"

namespace jostle {

class Selection;

/// Returns an object's own axes at unit length, and makes up any that were flattened away.
Mat3 ownAxes(const Mat3& linear);

/// A part of another selection that moves in the same gesture, and was surveyed earlier. Its allowances and
/// gaps hold for both. If each kept its own, a move that one allows could break the other's, and the two
/// would work their way into each other.
struct Senior {
  const Selection* selection;
  const Part* part;
  const Pose* pose;
};

class Selection {
 public:
  /// There must be an id. Objects without triangles follow along, but are not parts. The ids after the first
  /// `own_count` are load.
  Selection(const World& world, std::span<const ObjectId> ids, const GrabOptions& options,
            std::optional<Vec3> pivot, std::size_t own_count = SIZE_MAX);

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const Grip& grip() const { return grip_; }
  [[nodiscard]] std::vector<Part>& parts() { return parts_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] Part& partIn(const ContactId& contact) {
    JOSTLE_ASSERT(contact.part < parts_.size());
    return parts_[contact.part];
  }
  /// Returns the part for an object, or null if the object is not one.
  [[nodiscard]] const Part* partOf(ObjectId id) const;
  /// Returns the smallest gap among the parts.
  [[nodiscard]] double gap() const { return gap_; }
  /// Returns the largest gap among the parts.
  [[nodiscard]] double widestGap() const { return widest_gap_; }
  [[nodiscard]] double sink() const { return sink_; }
  /// Returns the diagonal of the whole selection's box.
  [[nodiscard]] double size(const Pose& pose) const { return sizeUnder(grab_box_, pose.linear); }
  /// Returns how far the host's rounding may move the selection.
  [[nodiscard]] double rounding() const { return rounding_; }
  /// Returns how far the selection reaches from its pivot.
  [[nodiscard]] double radius(const Pose& pose) const;

  /// Hears of every object whose triangles the selection is about to depend on, perhaps many times.
  using Witness = std::function<void(ObjectId)>;
  void reportTo(Witness witness) { witness_ = std::move(witness); }
  [[nodiscard]] const Witness& witness() const { return witness_; }

  /// Ignores these ascending ids too. They must outlive the selection, and so many can share one long list.
  void alsoIgnore(std::span<const ObjectId> ids) { also_ignored_ = ids; }

  /// Tells whether an obstacle is a part of a senior selection.
  using Seniors = std::function<std::optional<Senior>(ObjectId)>;
  void deferTo(Seniors seniors) { seniors_ = std::move(seniors); }
  /// Sets how far beyond its own box any senior may be collided.
  void setSeniorReach(double reach) { senior_reach_ = reach; }
  /// Returns how far beyond its own box this selection may be collided with the object `id`.
  [[nodiscard]] double reachAgainst(ObjectId id) const;

  /// Returns true if the part collides with this object, in which case the witness hears of it.
  [[nodiscard]] bool collidesWith(const Part& part, ObjectId id) const;
  /// Casts a ray at all that is not selected or ignored. The witness hears of what it hits.
  [[nodiscard]] std::optional<WorldHit> castRay(const Ray& ray) const;
  /// Returns the shape as which a part is collided with one obstacle.
  [[nodiscard]] static const CollisionShape& shapeAgainst(const Part& part, ObjectId obstacle);
  /// Returns a part at `pose` as it is collided with one obstacle, with its allowance applied.
  [[nodiscard]] MeshInstance moverAgainst(const Part& part, ObjectId obstacle, const Pose& pose) const;
  /// Returns an obstacle as it is collided with one part.
  [[nodiscard]] MeshInstance obstacleTo(const Part& part, ObjectId obstacle) const;
  /// Returns the rest and stop distances between a part and one obstacle.
  [[nodiscard]] Gaps gapsAgainst(const Part& part, ObjectId obstacle) const;
  /// Returns the box round a part as it looks.
  [[nodiscard]] Aabb boundsOf(const Part& part, const Pose& pose) const {
    return instanceOf(part.shape, pose).bounds();
  }
  /// Returns the box for the broad phase, which holds the part under any of its allowances, and its gap.
  [[nodiscard]] Aabb reach(const Part& part, const Pose& pose) const;

  /// Keeps the gaps in proportion as the selection is scaled.
  void fitGaps(const Pose& pose);
  void beginEvent(const Pose& pose);

  // These are in survey.cpp.

  /// Forgets all allowances, twins and ground cover, so that the selection is collided simply as it looks.
  void forgetStart();
  /// Finds the allowances, twins and ground cover for whatever the selection is in or touches at `pose`. What
  /// an earlier survey found still holds, unless the obstacle has been edited since.
  void survey(const Pose& pose);
  using Meeting = std::pair<Part*, ObjectId>;
  /// Finds a new allowance for each of these parts against its obstacle.
  void surveyAfresh(std::span<const Meeting> meetings, const Pose& pose);
  /// Gives an allowance against whatever the selection has been brought flush with.
  void allowTouches(const Pose& pose);
  /// Makes twins and ground cover ordinary obstacles again once the selection has left them.
  void releaseParted(const Pose& pose);
  /// Lets the part pass over an obstacle that it is flush with, as if it were shifted by `lift`. Returns
  /// false if that would not be clear.
  bool allowFlush(Part& part, ObjectId obstacle, Vec3 lift, const Pose& pose);
  /// Returns how deep a part is now bedded in what it started in, measured along up.
  [[nodiscard]] double beddedDepth(const Part& part, const Pose& pose) const;
  /// Lets the part lie exactly flush with the obstacle from now on. Returns false if it cannot.
  bool allowExactFit(Part& part, ObjectId obstacle, const Pose& pose);
  /// Tries to relieve a contact with this normal by Allowance::ease. Returns true if anything changed.
  bool ease(const ContactId& contact, Vec3 normal, const Pose& pose);
  /// Tries to relieve a contact with this normal by Allowance::setAside. Returns true if anything changed.
  bool setAside(const ContactId& contact, Vec3 normal, const Pose& pose);

 private:
  [[nodiscard]] MeshInstance instanceOf(const CollisionShape& shape, const Pose& pose) const {
    return {&shape.mesh.data(), grip_.carry(shape.grabbed, pose)};
  }
  [[nodiscard]] bool ignores(ObjectId id) const {
    return std::binary_search(ignored_.begin(), ignored_.end(), id) ||
           std::binary_search(also_ignored_.begin(), also_ignored_.end(), id);
  }
  [[nodiscard]] std::optional<Senior> seniorOf(ObjectId id) const {
    return seniors_ ? seniors_(id) : std::nullopt;
  }
  [[nodiscard]] std::vector<ObjectId> neighbours(const Part& part, const Pose& pose) const;
  [[nodiscard]] Allowance::Situation situationOf(const Part& part, ObjectId obstacle, Vec3 normal,
                                                 const Pose& pose) const;
  void forgetEdited();
  void shareTwins(const Pose& pose);
  void releaseTwins(const Pose& pose);
  void releaseCover(Part& part, const Pose& pose);
  bool allowCover(Part& part, ObjectId obstacle, const Pose& pose, std::size_t count);
  void allowStart(Part& part, ObjectId obstacle, const Pose& pose);

  const World& world_;
  Grip grip_;
  std::vector<Part> parts_;
  Aabb grab_box_;                  // measured from the pivot
  std::vector<ObjectId> ignored_;  // ascending, and including the selection's own objects
  std::span<const ObjectId> also_ignored_;
  bool has_twins_ = false;
  bool has_unshared_twins_ = false;  // outlasts a survey that a safepoint cuts short
  std::uint64_t revision_ = 0;       // of the world, at the last survey
  Witness witness_;
  Seniors seniors_;
  double senior_reach_ = 0;
  double sink_;
  double gap_ = 1;
  double widest_gap_ = 1;
  double rounding_ = 0;
};

}  // namespace jostle
