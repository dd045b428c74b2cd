// An island: a few rigid bodies that move together through a world that stands still, and what they would
// hit.
#pragma once

#include <map>

#include "base/tolerances.h"
#include "collision/bounding_ball.h"
#include "collision/hull_front.h"
#include "contact/contact.h"
#include "contact/friction_qp.h"
#include "geometry/mass.h"
#include "scene/groups.h"

namespace jostle {

/// What the islands of one call have found out about its meshes. Islands on several threads may share it, if
/// their bodies' meshes have been weighed.
struct ShapeCache {
  MassCache masses;
  HullCache hulls;
};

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
  Island(const World& world, ShapeCache& shapes, std::span<const Group* const> groups);
  /// Makes an island of one prop that is not in the world. It must have triangles.
  Island(const World& world, ShapeCache& shapes, const MeshInstance& prop);

  [[nodiscard]] std::span<const RigidBody> bodies() const { return bodies_; }
  [[nodiscard]] const World& world() const { return world_; }
  /// Returns the objects of all the bodies, where they are now.
  [[nodiscard]] std::vector<MeshInstance> instances() const;
  /// Returns the ids of those objects, in ascending order.
  [[nodiscard]] std::vector<ObjectId> ids() const;
  /// Returns true if a body starts in an exact fit or an overlap, in which case the island must not be
  /// stepped.
  [[nodiscard]] bool isWedged() const { return wedged_; }

  /// Casts the bodies along a step. For each obstacle that would come too near, it appends a contact or more.
  /// Hollows that are shallower than `tolerance` may count as filled.
  void findBlockers(std::span<const Twist> twists, double tolerance, std::vector<BodyContact>& found);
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

  /// Where a part or a fixed object may be during one test: in a box, and within a ball that travels.
  struct Reach {
    Aabb box;
    Ball ball{{}, kInfinity};
    Vec3 travel{};

    [[nodiscard]] bool meets(const Reach& other) const;
  };

  /// A fixed object that has come within a part's reach, and how the two were last parted.
  struct Met {
    Member object;
    HullFront front;
  };

  /// A fixed object that a part may meet. Its ball is boundless until their boxes first meet.
  struct Neighbour {
    ObjectId id;
    Reach reach;
    std::unique_ptr<Met> met;
  };

  /// What is round one part.
  struct Neighbourhood {
    Ball own_ball;  ///< In the space of the part's mesh.
    /// Where the part may be during the test that is under way.
    Reach reach;
    /// The neighbours are all the fixed objects in this region, in ascending order.
    Aabb region;
    std::vector<Neighbour> neighbours;
    /// Its fronts with the parts of later bodies, by their indices.
    std::map<std::size_t, HullFront> fronts;
  };

  void addBody(MassCache& masses, std::span<const std::pair<ObjectId, MeshInstance>> objects);
  [[nodiscard]] Member obstacle(ObjectId id) const;
  void setReach(std::size_t part, const Affine& end, double margin);
  void cover(std::size_t part);
  [[nodiscard]] HullFront frontOf(const Member& part, const Member& other) const;
  template <class Visit>
  void forEachNear(std::size_t part, const Visit& visit);
  [[nodiscard]] Vec3 allowance(const Member& part, ObjectId obstacle) const;
  [[nodiscard]] Gaps gaps(const Member& part, const Member& other) const;
  [[nodiscard]] BodyContact contactOf(const ContactId& id, const Member& other,
                                      const ClosestPoints& closest) const;
  void allowFlushStarts();
  void setMotions(std::span<const Twist> twists);

  const World& world_;
  HullCache& hulls_;
  std::vector<RigidBody> bodies_;
  std::vector<Member> parts_;
  std::vector<Neighbourhood> neighbourhoods_;  ///< One for each part.
  /// The motion of each body in the step that was last cast, and the hits of one part against one object.
  std::vector<Affine> motions_;
  std::vector<ShapeHit> hits_;
  std::map<ObjectId, std::size_t> part_of_;
  /// A part that starts flush with an obstacle collides with it as if shifted by this, until they part.
  std::map<std::pair<ObjectId, ObjectId>, Vec3> allowances_;
  bool wedged_ = false;
};

}  // namespace jostle
