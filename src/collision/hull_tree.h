// A hierarchy of convex hulls over a small mesh (Ehmann and Lin, "Accurate and Fast Proximity Queries Between
// Polyhedra Using Convex Surface Decomposition").
//
// Most of a prop's surface lies on its hull, so one hull often settles what boxes would have to be opened
// down to the triangles for. A hull is never built. It is only its points, of which the farthest is sought.
#pragma once

#include <memory>
#include <mutex>

#include "base/hash_tables.h"
#include "base/tolerances.h"
#include "collision/farthest_point.h"
#include "geometry/mesh_instance.h"
#include "geometry/once.h"

namespace jostle {

/// A mesh's triangles, in the order of its OBB tree, with the points that are in one place made one.
struct WeldedMesh {
  explicit WeldedMesh(const MeshData& mesh);

  [[nodiscard]] Triangle triangle(std::uint32_t index) const {
    return {points[triangles[index][0]], points[triangles[index][1]], points[triangles[index][2]]};
  }
  /// Returns the triangles that have a corner at this point.
  [[nodiscard]] std::span<const std::uint32_t> fan(std::uint32_t point) const {
    return std::span(fans).subspan(fan_starts[point], fan_starts[point + 1] - fan_starts[point]);
  }

  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  std::vector<std::uint32_t> fans;
  std::vector<std::uint32_t> fan_starts;
};

/// The convex hull of some of a mesh's triangles. Any number of threads may use it.
class Hull {
 public:
  struct Support {
    std::uint32_t point;
    /// The point's dot product with the direction, and how much greater another point's may be.
    double height;
    double slack;
  };

  Hull(const WeldedMesh& mesh, std::vector<std::uint32_t> triangles);

  [[nodiscard]] const WeldedMesh& mesh() const { return mesh_; }
  [[nodiscard]] std::span<const std::uint32_t> triangles() const { return triangles_; }
  [[nodiscard]] bool isTriangle() const { return triangles_.size() == 1; }
  /// Returns a rough measure of how far the hull stands off from its triangles, in the mesh's units.
  [[nodiscard]] double concavity() const { return concavity_; }

  /// Returns the farthest point along a direction in the mesh's space.
  [[nodiscard]] Support support(Vec3 direction) const {
    const Vec3 scaled{direction.x * half_.x, direction.y * half_.y, direction.z * half_.z};
    const std::uint32_t point = points_[farthest_(
        lanes_, {static_cast<float>(scaled.x), static_cast<float>(scaled.y), static_cast<float>(scaled.z)})];
    return {point, dot(mesh_.points[point], direction), 2 * kFloatSlack * dot(abs(direction), half_)};
  }

  /// Returns the hull of one of two parts of the triangles, which are made when they are first asked for.
  /// There must be more than one triangle.
  [[nodiscard]] const Hull& half(std::size_t which) const;

 private:
  [[nodiscard]] double measureConcavity() const;

  const WeldedMesh& mesh_;
  FarthestPoint farthest_ = supportedFarthestPoint().front();
  /// The points, in a space where their box reaches from -1 to 1, and half of that box's extent.
  std::vector<Lanes3> lanes_;
  Vec3 half_;
  std::vector<std::uint32_t> points_;
  std::vector<std::uint32_t> triangles_;
  double concavity_ = 0;
  mutable Once split_;
  mutable std::array<std::unique_ptr<Hull>, 2> halves_;
};

/// Keeps the hulls of the meshes that one call meets. Any number of threads may use it.
class HullCache {
 public:
  /// Returns the hull of a whole mesh, which must have triangles, or null if the mesh is too large for one.
  const Hull* hullOf(const MeshData& mesh);

 private:
  struct Tree {
    explicit Tree(const MeshData& source);
    WeldedMesh mesh;
    Hull root;
  };

  std::mutex mutex_;
  HashMap<const MeshData*, std::unique_ptr<Tree>> trees_;
};

}  // namespace jostle
