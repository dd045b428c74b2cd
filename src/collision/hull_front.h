// Shape casts for two meshes that stay near each other over many steps, as a settling prop and its neighbour
// do. It keeps the pairs of their hulls that were last found apart, which is a front through the two
// hierarchies, and a plane between each pair. Most casts then only check that those planes still hold.
#pragma once

#include "collision/gjk.h"
#include "collision/shape_cast.h"

namespace jostle {

/// Returns the motion that takes an instance to another matrix.
inline Motion motionTo(const MeshInstance& start, const Affine& end) {
  return {start, {end.linear - start.matrix.linear, end.translation - start.matrix.translation}};
}

class HullFront {
 public:
  /// Takes the hulls of the two whole meshes. If either is null, every question goes to the OBB trees.
  HullFront(const Hull* mover, const Hull* obstacle) : roots_{mover, obstacle} {}

  /// Appends some of the pairs of triangles that block the mover on its way to `end`, in no order. If it
  /// appends none, the way is clear. A hull may stand in for triangles that lie within `tolerance` of it, so
  /// the way may be called blocked, and a pair called nearer than it is, by that much for each mesh.
  void cast(const MeshInstance& mover, const Affine& end, const MeshInstance& obstacle, Gaps gaps,
            double tolerance, std::vector<ShapeHit>& hits);

  /// Returns true if the two cross or are nearer than `distance`.
  bool isNear(const MeshInstance& mover, const MeshInstance& obstacle, double distance);

 private:
  /// One hull of the mover and one of the obstacle.
  struct Pair {
    std::array<const Hull*, 2> hulls;
    /// How they were parted at the start of the last cast, and at its end.
    Separation start;
    Separation end;
    Simplex simplex;
  };
  class Sweep;

  void moveTo(const MeshInstance& mover, const MeshInstance& obstacle);
  template <class Test>
  bool refine(const Test& test);

  std::array<const Hull*, 2> roots_;
  std::vector<Pair> pairs_;
  /// The planes are measured from here, so that far scenes lose no precision.
  Vec3 origin_;
  /// The matrices that the separations hold for.
  Affine start_;
  std::optional<Affine> end_;
  Affine obstacle_;
};

}  // namespace jostle
