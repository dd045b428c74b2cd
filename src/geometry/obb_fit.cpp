// A few likely frames are tried on a sample, and the best is measured against every point. Principal
// axes would be arbitrary on squares and cubes, which props are full of; edges of the mesh are not.
#include "geometry/obb_fit.h"

namespace jostle {
namespace {

constexpr std::size_t kSampleTriangles = 16;

Aabb extentIn(const Mat3& axes, std::span<const Vec3> points) {
  Aabb box;
  for (const Vec3 point : points) box.include(transposedTimes(axes, point));
  return box;
}

/// Returns the volume of a box, padded so that flat boxes are still told apart by their area.
double cost(const Aabb& box) {
  const Vec3 e = box.extent();
  const double pad = 0.02 * largest(e);
  return (e.x + pad) * (e.y + pad) * (e.z + pad);
}

}  // namespace

Mat3 chooseAxes(std::span<const Vec3> points, std::span<const Corners> triangles, std::span<Vec3> storage) {
  const std::size_t taken = std::min(triangles.size(), storage.size() / 3);
  const Vec3 origin = points[triangles[0][0]];
  Vec3 mean_normal;
  Triangle largest_triangle{};
  double largest_sq = 0;
  for (std::size_t k = 0; k < taken; ++k) {
    const Corners& corners = triangles[(2 * k + 1) * triangles.size() / (2 * taken)];
    const Triangle triangle = shifted(triangleOf(points, corners), -origin);
    std::copy(triangle.begin(), triangle.end(), &storage[3 * k]);
    const Vec3 normal = areaNormal(triangle);
    mean_normal += dot(normal, mean_normal) < 0 ? -normal : normal;  // whatever the winding
    if (lengthSq(normal) > largest_sq) {
      largest_sq = lengthSq(normal);
      largest_triangle = triangle;
    }
  }

  const std::span<const Vec3> sample(storage.data(), 3 * taken);
  Mat3 best;
  double best_cost = cost(extentIn(best, sample));
  const auto offer = [&](Vec3 normal, Vec3 along) {
    const Vec3 side = cross(normal, normalized(along));
    if (lengthSq(side) < 0.01) return;
    const Vec3 second = normalized(side);
    const Mat3 axes{{cross(second, normal), second, normal}};
    if (const double candidate = cost(extentIn(axes, sample)); candidate < best_cost) {
      best_cost = candidate;
      best = axes;
    }
  };
  mean_normal = normalized(mean_normal);
  for (int k = 0; k < 3; ++k) offer(mean_normal, edge(largest_triangle, k));
  const Vec3 own_normal = normalized(areaNormal(largest_triangle));
  if (std::abs(dot(own_normal, mean_normal)) < 0.99) {
    offer(own_normal, edge(largest_triangle, 0));
    offer(own_normal, edge(largest_triangle, 2));
  }
  return best;
}

Obb fitObb(std::span<const Vec3> points, std::span<const Corners> triangles) {
  std::array<Vec3, 3 * kSampleTriangles> storage;
  const Mat3 axes = chooseAxes(points, triangles, storage);
  const Mat3 into_box = transposed(axes);
  const Vec3 origin = points[triangles[0][0]];
  Aabb extent;
  for (const Corners& corners : triangles) {
    for (const std::uint32_t corner : corners) extent.include(into_box * (points[corner] - origin));
  }
  return obbOf(origin, axes, extent);
}

void addChild(ObbNode& node, Child child, const Obb& box) {
  const int k = node.count++;
  if (k == 0) node.origin = box.centre;
  const Vec3 centre = box.centre - node.origin;
  node.child[k] = child;
  node.reach = std::max(node.reach, static_cast<float>(length(centre)));
  setLane(node.centre, k, centre);
  setLane(node.half, k, box.half);
  for (int axis = 0; axis < 3; ++axis) setLane(node.axis[axis], k, box.axes.column[axis]);
}

}  // namespace jostle
