// An island: a few rigid bodies that move together through a world that stands still, and what they would
// hit.
#pragma once

#include <map>

#include "base/tolerances.h"
#include "contact/contact.h"
#include "contact/friction_qp.h"
#include "geometry/mass.h"
#include "scene/groups.h"

namespace jostle {

/// A contact in the terms of the bodies that it joins. The stepper completes its constraint for each solve.
struct BodyContact {
  ContactId id;
  ContactConstraint constraint;
  /// Adding the first-order travel along the normal to this gives the distance at the end of the step.
  double distance = 0;
  /// How far the two slip past each other before they meet.
  double run_up = 0;
  /// The smaller of the two bodies' gaps, and the larger. A fixed obstacle's gap does not count.
  double gap = 0;
  double wide_gap = 0;
  /// How much `distance` overstates the truth, for a pair that started flush.
  double allowance = 0;
};

/// Each group is one rigid body. An island reads the world, and leaves writing it to the caller.
class Island {
 public:
  struct RigidBody {
    Mass mass;
    double radius = 0;  ///< How far it reaches from its centre of mass.
    double gap = kInfinity;
    Affine moved;  ///< Its motion since the island was made.
  };

  /// Each group must have triangles.
  Island(const World& world, MassCache& masses, std::span<const Group* const> groups);

  [[nodiscard]] std::span<const RigidBody> bodies() const { return bodies_; }
  [[nodiscard]] const World& world() const { return world_; }
  /// Returns the objects of all the bodies, where they are now.
  [[nodiscard]] std::vector<MeshInstance> instances() const;
  /// Returns the ids of those objects, in ascending order.
  [[nodiscard]] std::vector<ObjectId> ids() const;
  /// Returns true if a body starts in an exact fit or an overlap, in which case the island must not be
  /// stepped.
  [[nodiscard]] bool isWedged() const { return wedged_; }

  /// Casts the bodies along a step. For each obstacle that would come too near, it appends the contact that
  /// gets there first.
  void findBlockers(std::span<const Twist> twists, std::vector<BodyContact>& found) const;
  [[nodiscard]] BodyContact measure(const ContactId& id) const;
  /// Takes a step. The caller vouches that nothing blocks it.
  void apply(std::span<const Twist> twists);
  /// Lowers all the bodies straight down until one touches. Returns how far, or infinity if nothing is
  /// beneath them.
  double fall();

 private:
  /// One object, which belongs to a body or is fixed.
  struct Member {
    ObjectId id;
    int body;
    MeshInstance instance;
    double gap;
  };

  [[nodiscard]] Member obstacle(ObjectId id) const;
  template <class Visit>
  void forEachNear(const Member& part, std::span<const Aabb> reaches, const Visit& visit) const;
  [[nodiscard]] Vec3 allowance(const Member& part, ObjectId obstacle) const;
  [[nodiscard]] Gaps gaps(const Member& part, const Member& other) const;
  [[nodiscard]] BodyContact contactOf(const ContactId& id, const Member& other,
                                      const ClosestPoints& closest) const;
  void allowFlushStarts();

  const World& world_;
  std::vector<RigidBody> bodies_;
  std::vector<Member> parts_;
  std::map<ObjectId, std::size_t> part_of_;
  /// A part that starts flush with an obstacle collides with it as if shifted by this, until they part.
  std::map<std::pair<ObjectId, ObjectId>, Vec3> allowances_;
  bool wedged_ = false;
};

}  // namespace jostle
