// A few bodies that move among a world that stands still, and what they would hit.
#pragma once

#include <map>

#include "base/tolerances.h"
#include "collision/shape_cast.h"
#include "contact/friction_qp.h"
#include "geometry/mass.h"
#include "scene/transaction.h"

namespace jostle {

/// A pair of triangles that has stood in the way.
struct IslandContactId {
  std::size_t part = 0;
  ObjectId obstacle = 0;
  TrianglePair pair;
  friend bool operator==(const IslandContactId&, const IslandContactId&) = default;
};

/// An encounter as the solver needs it, but for the slack.
struct BodyContact {
  IslandContactId encounter;
  ContactConstraint support;
  /// Adding the travel along the normal, to first order, gives the distance at the end of the step.
  double distance = 0;
  /// How far they slip past each other before they meet.
  double run_up = 0;
  /// The smaller of the two bodies' gaps, and the larger; a fixed obstacle's does not count.
  double gap = 0;
  double wide_gap = 0;
  /// By how much `distance` overstates the truth, for a pair that started flush.
  double allowance = 0;
};

/// Reads the world, and leaves writing it to the caller. The groups are the bodies.
class Island {
 public:
  struct RigidBody {
    Mass mass;
    double radius = 0;  ///< About the centre of mass.
    double gap = kInfinity;
    Affine moved;  ///< Since the start.
  };

  /// Each group must have triangles.
  Island(const World& world, MassCache& masses, std::span<const Group* const> groups);

  [[nodiscard]] std::span<const RigidBody> bodies() const { return bodies_; }
  /// True if one starts in an exact fit or an overlap. It cannot then be moved from here.
  [[nodiscard]] bool isWedged() const { return wedged_; }

  /// Appends, for each obstacle that the step would bring too near, the pair that gets there first.
  void findBlockers(std::span<const Twist> twists, std::vector<BodyContact>& found) const;
  [[nodiscard]] BodyContact measure(const IslandContactId& encounter) const;
  /// Nothing may block the step.
  void apply(std::span<const Twist> twists);
  /// Lowers all straight down until one touches. Returns how far, or infinity if nothing is beneath them.
  double fall();

 private:
  struct Part {
    ObjectId id;
    int body;
    MeshInstance placed;
    double gap;
  };
  struct Obstacle {
    ObjectId id;
    int body;
    MeshInstance placed;
    double gap;
  };

  [[nodiscard]] Obstacle obstacle(ObjectId id) const;
  template <class Visit>
  void forEachNear(const Part& part, std::span<const Aabb> reaches, const Visit& visit) const;
  [[nodiscard]] Vec3 allowance(const Part& part, ObjectId obstacle) const;
  [[nodiscard]] Gaps gaps(const Part& part, const Obstacle& other) const;
  [[nodiscard]] BodyContact nearness(const IslandContactId& encounter, const Obstacle& other,
                                     const ClosestPoints& found) const;
  void allowFlushStarts();

  const World& world_;
  std::vector<RigidBody> bodies_;
  std::vector<Part> parts_;
  std::map<ObjectId, std::size_t> part_of_;
  /// A part that starts flush with an obstacle collides with it as if shifted by this, until they part.
  std::map<std::pair<ObjectId, ObjectId>, Vec3> allowances_;
  bool wedged_ = false;
};

}  // namespace jostle
