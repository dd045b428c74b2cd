// A plane between the convex hulls of two instances. It stays true while they only translate, so it answers
// most later casts of one against the other with two dot products.
#pragma once

#include <optional>

#include "geometry/mesh_instance.h"

namespace jostle {

/// A translation along a unit direction, in which the mover must stay `stop` away from the obstacle.
struct StraightCast {
  MeshInstance mover;
  MeshInstance obstacle;
  Vec3 direction;
  double stop;
};

/// Every cast that is given to one plane must have the same two meshes, turned and scaled the same way.
class SeparatingPlane {
 public:
  /// Returns how far the plane shows the way to be clear. That may be infinite, and is zero if it shows
  /// nothing.
  [[nodiscard]] double clearRun(const StraightCast& cast) const;
  /// Turns the plane so that it shows as much of this length to be clear as any plane can. It leaves meshes
  /// with many points alone.
  void fit(const StraightCast& cast, double length);

 private:
  Vec3 normal_;  // toward the mover, and zero until a plane has been found
  /// The two hulls touch the plane when their translations differ by this much along the normal.
  double reach_ = 0;
  /// The difference of their translations when no plane was found between them.
  std::optional<Vec3> entwined_at_;
};

}  // namespace jostle
