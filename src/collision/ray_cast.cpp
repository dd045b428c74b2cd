// The ray is carried into the mesh's own space, where it is tested against eight oriented boxes at a time by
// the slab method (Kay and Kajiya). A flattened instance has no such space, and takes a sphere cast of no
// radius.
#include "collision/ray_cast.h"

#include "collision/ray_spans.h"
#include "collision/sphere_cast.h"

namespace jostle {
namespace {

/// A matrix whose determinant is under this share of its largest entry cubed is not inverted.
constexpr double kFlattened = 1e-9;

/// A ray in the mesh's space must stay this far inside the range of a float.
constexpr double kFloatRange = 1e25;

class RayTraversal {
 public:
  explicit RayTraversal(const Ray& ray) : limit_(ray.limit), any_hit_(ray.any_hit) {}

  /// Tests a triangle that is measured from the ray's origin. Two neighbours compute the same signed volume
  /// for the edge that they share, which makes the test watertight.
  void test(const Triangle& t, Vec3 travel, std::uint32_t index) {
    const double u = dot(travel, cross(t[0], t[1]));
    const double v = dot(travel, cross(t[1], t[2]));
    if (u * v < 0 || (u + v) * dot(travel, cross(t[2], t[0])) < 0) return;
    const double time = timeToPlane(t, travel);
    if (!(time >= 0 && time < limit_)) return;
    hit_ = {index, time};
    limit_ = any_hit_ ? -1 : time;
  }

  /// Tests everything beneath a child of the tree, nearest first. The ray is in the mesh's space.
  void descend(const ObbTree& tree, Child child, Vec3 origin, Vec3 travel) {
    if (child.isLeaf()) {
      std::uint32_t index = child.first();
      for (const Corners& corners : tree.leaf(child))
        test(shifted(triangleOf(tree.points(), corners), -origin), travel, index++);
      return;
    }
    const ObbNode& node = tree.node(child);
    clipToBoxes(node, origin - node.origin, travel).inOrder(node.count, limit_, [&](int k) {
      descend(tree, node.child[k], origin, travel);
    });
  }

  [[nodiscard]] const double& limit() const { return limit_; }
  [[nodiscard]] const std::optional<TriangleHit>& hit() const { return hit_; }

 private:
  /// Returns when the ray is within each of a node's boxes. Its origin is measured from the node's.
  [[nodiscard]] RaySpans clipToBoxes(const ObbNode& node, Vec3 origin, Vec3 travel) const {
    const Float3 from = toFloats(origin);
    const Float3 way = toFloats(travel);
    const auto slack = static_cast<float>(kRaySlack * (largest(abs(origin)) + node.reach));
    RaySpans spans(limit_);
    for (int axis = 0; axis < 3; ++axis) {
      const auto& [x, y, z] = node.axis[axis];
      for (int k = 0; k < kWidth; ++k) {
        const float ahead = x[k] * (node.centre[0][k] - from[0]) + y[k] * (node.centre[1][k] - from[1]) +
                            z[k] * (node.centre[2][k] - from[2]);
        const float slowness = 1 / (x[k] * way[0] + y[k] * way[1] + z[k] * way[2]);
        const float half = node.half[axis][k] + slack;
        spans.clip(k, (ahead - half) * slowness, (ahead + half) * slowness);
      }
    }
    return spans;
  }

  double limit_;
  bool any_hit_;
  std::optional<TriangleHit> hit_;
};

}  // namespace

std::optional<TriangleHit> castRay(const MeshInstance& instance, const Ray& ray) {
  RayTraversal traversal(ray);
  const Mat3& linear = instance.matrix.linear;
  const double scale = largestEntry(linear);
  if (std::abs(determinant(linear)) > kFlattened * scale * scale * scale) {
    const Mat3 inward = inverse(linear);
    const Vec3 origin = inward * (ray.origin - instance.matrix.translation);
    const Vec3 travel = inward * ray.travel;
    if (largest(max(abs(origin), abs(travel))) < kFloatRange && largest(abs(travel)) > 1 / kFloatRange) {
      const ObbTree& tree = instance.mesh->tree();
      traversal.descend(tree, Child(tree.root()), origin, travel);
      return traversal.hit();
    }
  }
  castSphere(
      instance, {ray.origin, ray.travel}, traversal.limit(),
      [&](const Triangle& triangle, std::uint32_t index) { traversal.test(triangle, ray.travel, index); });
  return traversal.hit();
}

}  // namespace jostle
