// The distance is found by branch and bound in the mesh's OBB tree, and the inside by a vote among rays.
#include "school/state/mesh_distance.h"

#include "collision/ray_cast.h"
#include "geometry/closest_points.h"

namespace jostle::school {
namespace {

/// Rays go to the faces and corners of a cube. From inside a hull with no deck, five of the 14 escape.
constexpr int kMostEscapingRays = 5;

class DistanceSearch {
 public:
  DistanceSearch(const MeshInstance& instance, const Spine& spine, double radius, double accuracy)
      : tree_(instance.mesh->tree()),
        matrix_(shifted(instance.matrix, -spine.centre)),
        half_(spine.half),
        radius_(radius),
        accuracy_(accuracy) {}

  [[nodiscard]] const MeshDistance& result() const { return result_; }

  /// Goes into the children of a node, nearest first, and passes over those that are far enough.
  void open(const ObbNode& node) {
    std::array<double, kWidth> bounds{};
    for (int k = 0; k < node.count; ++k) bounds[k] = boundOn(node, k);
    for (int left = node.count; left > 0; --left) {
      const auto nearest = std::min_element(bounds.begin(), bounds.begin() + node.count);
      if (passesOver(*nearest)) return;
      *nearest = kInfinity;
      const Child child = node.child[nearest - bounds.begin()];
      child.isLeaf() ? measure(child) : open(tree_.node(child));
    }
  }

 private:
  /// Returns whether something that is at least `bound` away can be left unmeasured, and notes it if so.
  bool passesOver(double bound) {
    if (result_.found < radius_) return true;
    if (bound < radius_ + accuracy_ * (result_.found - radius_)) return false;
    result_.least = std::min(result_.least, bound);
    return true;
  }

  /// Returns the gap between the spine and a child's box along one axis, which is no more than the distance.
  /// For a point and a box that is not sheared, that axis is the best one.
  [[nodiscard]] double boundOn(const ObbNode& node, int child) const {
    const Vec3 centre = matrix_ * (node.origin + lane(node.centre, child));
    std::array<Vec3, 3> edges;
    Vec3 nearest = centre;
    for (std::size_t k = 0; k < edges.size(); ++k) {
      edges[k] = matrix_.linear * (lane(node.axis[k], child) * node.half[k][child]);
      nearest -= edges[k] * std::clamp(dot(centre, edges[k]) / (lengthSq(edges[k]) + 1e-300), -1.0, 1.0);
    }
    const Vec3 axis = normalized(nearest);
    return dot(centre, axis) - std::abs(dot(edges[0], axis)) - std::abs(dot(edges[1], axis)) -
           std::abs(dot(edges[2], axis)) - std::abs(dot(half_, axis));
  }

  void measure(Child leaf) {
    for (int k = 0; k < leaf.count(); ++k) {
      const Triangle triangle = matrix_ * tree_.triangle(leaf.first() + k);
      const Vec3 axis = normalized(triangle[0] + triangle[1] + triangle[2]);
      if (passesOver(lowest(triangle, axis) - std::abs(dot(half_, axis)))) continue;
      const ClosestPoints closest = closestPoints({-half_, half_, half_}, triangle);
      const double distance = std::max(closest.distance, 0.0);
      result_.least = std::min(result_.least, distance);
      if (distance >= result_.found) continue;
      result_.found = distance;
      result_.away = closest.normal;
    }
  }

  const ObbTree& tree_;
  Affine matrix_;  // puts the spine's centre at the origin
  Vec3 half_;
  double radius_;
  double accuracy_;
  MeshDistance result_;
};

}  // namespace

MeshDistance distanceToMesh(const MeshInstance& instance, const Spine& spine, double radius,
                            double accuracy) {
  DistanceSearch search(instance, spine, radius, accuracy);
  search.open(instance.mesh->tree().root());
  return search.result();
}

double windingOf(const MeshData& mesh) {
  const Vec3 centre = mesh.bounds.centre();
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    volume += dot(mesh.points[a] - centre, cross(mesh.points[b] - centre, mesh.points[c] - centre));
  return volume < 0 ? -1 : 1;
}

bool isWithinHull(const MeshInstance& instance, double winding, Vec3 point) {
  if (!intersect(instance.bounds(), {point, point})) return false;
  int escapes = 0;
  int backs = 0;
  int fronts = 0;
  for (int cell = 0; cell < 27; ++cell) {
    const int layer = cell / 9;
    const int row = cell / 3 % 3;
    const Vec3 way{cell % 3 - 1.0, row - 1.0, layer - 1.0};
    if (lengthSq(way) != 1 && lengthSq(way) != 3) continue;
    const std::optional<TriangleHit> hit = castRay(instance, {point, way, instance.size()});
    if (!hit && ++escapes > kMostEscapingRays) return false;
    if (hit) ++(winding * dot(instance.normal(hit->triangle), way) > 0 ? backs : fronts);
  }
  // A soup may have many faces flipped, so a third of the votes is enough.
  return 2 * backs >= fronts;
}

}  // namespace jostle::school
