// A snapshot of a scene, in school space. To it a fish is a ball as wide as the fish is long, so that a
// fish that has stopped can always turn round.
#pragma once

#include "jostle/scene.h"
#include "scene/world.h"

namespace jostle::school {

class Obstacles {
 public:
  Obstacles() = default;
  Obstacles(const Scene& scene, Vec3 origin, const Mat3& inward);

  [[nodiscard]] bool empty() const { return world_.broadPhase().bounds().empty(); }
  /// Whether a ball can move in a straight line without touching anything.
  [[nodiscard]] bool isClear(Vec3 from, Vec3 to, double radius) const;
  /// A distance, of at most `most`, within which there is nothing. It may fall well short of the truth.
  [[nodiscard]] double freeRadius(Vec3 point, double most) const;

  struct ObstacleHit {
    double distance;
    Vec3 normal;  ///< Toward the viewer.
  };
  [[nodiscard]] std::optional<ObstacleHit> castRay(Vec3 from, Vec3 direction, double range) const;

 private:
  /// Whether `test` is false of every triangle near a moving ball, each measured from `from`.
  template <class Test>
  bool findsNone(Vec3 from, Vec3 travel, double radius, const Test& test) const;

  World world_{{0, 1, 0}};
};

}  // namespace jostle::school
