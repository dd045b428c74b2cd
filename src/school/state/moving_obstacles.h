// The keyed meshes that a school avoids, in school space.
#pragma once

#include "geometry/mesh_instance.h"
#include "school/state/keyed_pose.h"
#include "school/state/look_ahead.h"
#include "school/state/moving_capsule.h"

namespace jostle::school {

/// A swimmer looks at most this many seconds ahead for a moving obstacle.
inline constexpr double kObstacleLookSeconds = 6;

/// One moving obstacle. Its answers are exact: they come from the triangles themselves.
class MovingMesh {
 public:
  /// The mesh must have a triangle.
  MovingMesh(Mesh mesh, KeyedPose pose);

  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  /// Returns the mesh's own box.
  [[nodiscard]] const Aabb& bounds() const { return data_->bounds; }
  /// Returns the largest coordinates that the mesh has, whatever their signs.
  [[nodiscard]] Vec3 reach() const { return max(abs(bounds().low), abs(bounds().high)); }
  [[nodiscard]] double winding() const { return winding_; }
  [[nodiscard]] const KeyedPose& pose() const { return pose_; }

  /// Returns a box that holds the obstacle from `begin` to `end`.
  [[nodiscard]] Aabb boundsDuring(double begin, double end) const;
  /// Returns when the obstacle's surface first touches a capsule, if it does.
  [[nodiscard]] std::optional<double> firstTouch(const MovingCapsule& capsule) const;
  /// Returns whether the obstacle touches a capsule at one time, or has it inside.
  [[nodiscard]] bool holds(const Spine& spine, double radius, double time) const;

 private:
  Mesh mesh_;
  const MeshData* data_;
  double winding_;
  KeyedPose pose_;
};

struct MovingObstacles {
  std::vector<MovingMesh> all;
  LookAhead look_ahead{kObstacleLookSeconds};
};

}  // namespace jostle::school
