// The fixed meshes that a school avoids: a snapshot of a scene, in school space.
#pragma once

#include "collision/sphere_cast.h"
#include "jostle/scene.h"
#include "scene/world.h"

namespace jostle::school {

/// Returns whether a sphere that moves from the origin by `travel` touches a triangle.
bool sphereTouches(Vec3 travel, double radius, const Triangle& triangle);

class Obstacles {
 public:
  Obstacles() = default;
  /// A point of the scene is carried into school space by subtracting `origin` and then applying `inward`.
  Obstacles(std::span<const std::pair<Mesh, Matrix4>> placed, Vec3 origin, const Mat3& inward);

  [[nodiscard]] bool empty() const { return world_.broadPhase().bounds().empty(); }
  /// Returns whether a sphere can move in a straight line without touching anything.
  [[nodiscard]] bool isClear(Vec3 from, Vec3 to, double radius) const;
  /// Returns a distance, of at most `most`, within which there is no obstacle. It may fall well short of the
  /// distance to the nearest one.
  [[nodiscard]] double freeRadius(Vec3 point, double most) const;

  struct ObstacleHit {
    double distance;  ///< In multiples of the direction.
    Vec3 normal;      ///< Faces the ray's origin.
    bool is_front;    ///< The ray met the side that the triangle faces.
    Aabb bounds;      ///< Those of the object that it met.
  };
  /// Returns the nearest hit within `range`.
  [[nodiscard]] std::optional<ObstacleHit> castRay(Vec3 from, Vec3 direction, double range) const;

  /// Returns whether `test` is false for every triangle near a moving sphere. The test gets each triangle
  /// relative to `from`.
  template <class Test>
  bool findsNone(Vec3 from, Vec3 travel, double radius, const Test& test) const {
    double limit = 1;
    const auto visit = [&](const Triangle& triangle, std::uint32_t) {
      if (limit > 0 && test(triangle)) limit = -1;  // ends the cast
    };
    world_.broadPhase().cast(grown({from, from}, radius), travel, limit, [&](ObjectId id) {
      castSphere(world_.instance(id), {from, travel, radius}, limit, std::ref(visit));
    });
    return limit > 0;
  }

 private:
  World world_{{0, 1, 0}};
};

}  // namespace jostle::school
