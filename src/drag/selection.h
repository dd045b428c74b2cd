// The moving objects of a gesture, and the terms on which each meets each obstacle.
#pragma once

#include "collision/time_of_impact.h"
#include "drag/part.h"
#include "drag/pose.h"
#include "jostle/drag.h"
#include "scene/world.h"

namespace jostle {

class Selection;

/// A part of another selection that moves in the same gesture, and was surveyed earlier. Its terms hold for
/// both: if each kept its own, a move that one allows could break the other's, and they would work their way
/// into each other.
struct Senior {
  const Selection* selection;
  const Part* part;
  const Pose* pose;
};

class Selection {
 public:
  /// Objects without triangles follow along, but are not parts.
  Selection(const World& world, std::span<const ObjectId> ids, const GrabOptions& options,
            std::optional<Vec3> pivot);

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const Grip& grip() const { return grip_; }
  [[nodiscard]] std::vector<Part>& parts() { return parts_; }
  /// The smallest among the parts.
  [[nodiscard]] double gap() const { return gap_; }
  /// How far the host's rounding may move it.
  [[nodiscard]] double rounding() const { return rounding_; }
  /// How far the selection reaches from its pivot.
  [[nodiscard]] double radius(const Pose& pose) const;

  [[nodiscard]] const Part* partOf(ObjectId id) const;

  /// Hears of every object whose triangles the selection is about to depend on, perhaps many times.
  using Witness = std::function<void(ObjectId)>;
  void reportTo(Witness witness) { witness_ = std::move(witness); }
  [[nodiscard]] const Witness& witness() const { return witness_; }

  using Seniors = std::function<std::optional<Senior>(ObjectId)>;
  void deferTo(Seniors seniors) { seniors_ = std::move(seniors); }
  /// How far beyond its own box a senior may be collided.
  void setSeniorReach(double reach) { senior_reach_ = reach; }
  /// The same for this selection, against one object.
  [[nodiscard]] double reachAgainst(ObjectId id) const;

  /// Whether the part collides with this object. If so, the witness hears of it.
  [[nodiscard]] bool meets(const Part& part, ObjectId id) const;
  /// A part as it is collided with one obstacle.
  [[nodiscard]] const Shape& shapeAgainst(const Part& part, ObjectId obstacle) const;
  [[nodiscard]] MeshInstance bodyAgainst(const Part& part, ObjectId obstacle, const Pose& pose) const;
  /// An obstacle as it is collided with one part.
  [[nodiscard]] MeshInstance obstacleTo(const Part& part, ObjectId obstacle) const;
  [[nodiscard]] Gaps gapsAgainst(const Part& part, ObjectId obstacle) const;
  /// Holds the part as it is collided with any obstacle, and its gap.
  [[nodiscard]] Aabb reach(const Part& part, const Pose& pose) const;

  /// Forgets all terms, and makes new ones for whatever the selection touches or is sunk in at `pose`.
  void survey(const Pose& pose);
  /// Makes twins obstacles again once their copies have left them.
  void releaseTwins(const Pose& pose);
  /// Keeps the gaps in proportion as the selection is scaled.
  void fitGaps(const Pose& pose);
  void beginEvent(const Pose& pose);

  /// Shifts an allowance's offset so as to relieve a contact with this normal. False if it cannot.
  bool ease(Part& part, ObjectId obstacle, Vec3 normal, const Pose& pose);
  /// Takes back as much of an allowance as it can, if that may relieve a contact with this normal.
  bool setAside(Part& part, ObjectId obstacle, Vec3 normal, const Pose& pose);
  /// Lets the part lie exactly flush with the obstacle from now on. False if it cannot.
  bool allowExactFit(Part& part, ObjectId obstacle, const Pose& pose);

 private:
  [[nodiscard]] MeshInstance bodyOf(const Shape& shape, const Pose& pose) const;
  [[nodiscard]] std::vector<ObjectId> neighbours(const Part& part, const Pose& pose) const;
  [[nodiscard]] std::optional<Senior> seniorOf(ObjectId id) const {
    return seniors_ ? seniors_(id) : std::nullopt;
  }
  void shareTwins(const Pose& pose);
  void allowStart(Part& part, ObjectId obstacle, const Pose& pose);

  const World& world_;
  Grip grip_;
  std::vector<Part> parts_;
  Aabb grab_box_;  // measured from the pivot
  std::vector<ObjectId> ignored_;
  bool has_twins_ = false;
  Witness witness_;
  Seniors seniors_;
  double senior_reach_ = 0;
  double sink_;
  double gap_ = 1;
  double rounding_ = 0;
};

}  // namespace jostle
