// Each point moves by the least-squares answer to "every face round me moves by one", weighted by the
// faces' angles so that the way they were triangulated does not matter.
#include "geometry/inset.h"

#include <numeric>
#include <tuple>

#include "geometry/triangle.h"

namespace jostle {
namespace {

/// For each point, the first one in the same place: hosts split points at hard edges and UV seams.
std::vector<std::uint32_t> weld(std::span<const Vec3> points, double cell) {
  const auto key = [&](std::uint32_t k) {
    const Vec3 p = (points[k] - points[0]) / cell;
    return std::tuple(std::rint(p.x), std::rint(p.y), std::rint(p.z));
  };
  std::vector<std::uint32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
  std::vector<std::uint32_t> leader(points.size());
  for (std::size_t k = 0; k < order.size(); ++k) {
    leader[order[k]] = k > 0 && key(order[k]) == key(order[k - 1]) ? leader[order[k - 1]] : order[k];
  }
  return leader;
}

}  // namespace

Mesh inset(const Mesh& mesh, const Mat3& linear, double depth) {
  std::vector<Vec3> points(mesh.points().begin(), mesh.points().end());
  for (Vec3& point : points) point = linear * point;
  const std::vector<std::uint32_t> leader = weld(points, std::abs(depth) / 16);

  std::vector<Mat3> normal_equations(points.size(), Mat3{} * 1e-3);
  std::vector<Vec3> right_side(points.size());
  for (const Corners& corners : mesh.triangles()) {
    const Triangle t{points[corners[0]], points[corners[1]], points[corners[2]]};
    const Vec3 area = areaNormal(t);
    if (length(area) < 1e-6 * depth * depth) continue;
    const Vec3 normal = normalized(area);
    for (int k = 0; k < 3; ++k) {
      const Vec3 weighted = normal * std::atan2(length(area), -dot(edge(t, k), edge(t, (k + 2) % 3)));
      const std::uint32_t point = leader[corners[k]];
      right_side[point] += weighted;
      for (int axis = 0; axis < 3; ++axis) normal_equations[point].column[axis] += weighted * at(normal, axis);
    }
  }
  const double inward = determinant(linear) < 0 ? depth : -depth;
  for (std::size_t k = 0; k < points.size(); ++k) {
    const Vec3 shift = inverse(normal_equations[leader[k]]) * right_side[leader[k]];
    points[k] += shift * (inward / std::max(1.0, length(shift) / 3));  // a spike would shoot far
  }
  return {std::move(points), {mesh.triangles().begin(), mesh.triangles().end()}};
}

}  // namespace jostle
