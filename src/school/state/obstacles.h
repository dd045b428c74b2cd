// The fixed meshes that a school avoids: a snapshot of a scene, in school space.
//
// Against them a fish is a sphere as wide as the fish is long, so a fish that has stopped can always turn
// round.
#pragma once

#include "jostle/scene.h"
#include "scene/world.h"

namespace jostle::school {

class Obstacles {
 public:
  Obstacles() = default;
  /// A point of the scene is carried into school space by subtracting `origin` and then applying `inward`.
  Obstacles(const Scene& scene, Vec3 origin, const Mat3& inward);

  [[nodiscard]] bool empty() const { return world_.broadPhase().bounds().empty(); }
  /// Returns whether a sphere can move in a straight line without touching anything.
  [[nodiscard]] bool isClear(Vec3 from, Vec3 to, double radius) const;
  /// Returns a distance, of at most `most`, within which there is no obstacle. It may fall well short of the
  /// distance to the nearest one.
  [[nodiscard]] double freeRadius(Vec3 point, double most) const;

  struct ObstacleHit {
    double distance;  ///< In multiples of the direction.
    Vec3 normal;      ///< Faces the ray's origin.
  };
  /// Returns the nearest hit within `range`.
  [[nodiscard]] std::optional<ObstacleHit> castRay(Vec3 from, Vec3 direction, double range) const;

 private:
  /// Returns whether `test` is false for every triangle near a moving sphere. The test gets each triangle
  /// relative to `from`.
  template <class Test>
  bool findsNone(Vec3 from, Vec3 travel, double radius, const Test& test) const;

  World world_{{0, 1, 0}};
};

}  // namespace jostle::school
