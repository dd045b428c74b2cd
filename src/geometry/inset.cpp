// Each point moves by the least-squares answer to "every face round me moves by one", weighted by the
// faces' angles so that the way they were triangulated does not matter.
#include "geometry/inset.h"

#include <tuple>

#include "base/assert.h"
#include "base/long_loops.h"

namespace jostle {
namespace {

/// Returns the points on edges that only one triangle uses.
std::vector<std::uint32_t> borderPoints(std::span<const Corners> triangles) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
  edges.reserve(3 * triangles.size());
  Pacer pace;
  for (const Corners& c : triangles) {
    pace();
    for (int k = 0; k < 3; ++k) edges.emplace_back(std::minmax(c[k], c[(k + 1) % 3]));
  }
  longSort(edges);
  std::vector<std::uint32_t> border;
  border.reserve(2 * edges.size());
  for (std::size_t k = 0; k < edges.size(); ++k) {
    pace();
    const bool shared =
        (k > 0 && edges[k - 1] == edges[k]) || (k + 1 < edges.size() && edges[k + 1] == edges[k]);
    if (!shared) border.insert(border.end(), {edges[k].first, edges[k].second});
  }
  return border;
}

/// Returns, for each point, the index that stands for all the points in its place. Files split points at hard
/// edges and UV seams. Only borders are welded, since closed shells that merely touch must stay apart.
std::vector<std::uint32_t> weldBorders(std::span<const Vec3> points, std::span<const Corners> triangles,
                                       double cell) {
  const auto key = [&](std::uint32_t k) {
    const Vec3 p = (points[k] - points[0]) / cell;
    return std::tuple(std::rint(p.x), std::rint(p.y), std::rint(p.z));
  };
  std::vector<std::uint32_t> order = borderPoints(triangles);
  longSort(order, [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
  std::vector<std::uint32_t> leader =
      longTable(points.size(), [](std::size_t k) { return static_cast<std::uint32_t>(k); });
  Pacer pace;
  for (std::size_t k = 1; k < order.size(); ++k) {
    pace();
    if (key(order[k]) == key(order[k - 1])) leader[order[k]] = leader[order[k - 1]];
  }
  return leader;
}

}  // namespace

Mesh inset(const MeshData& mesh, const Mat3& linear, double depth) {
  JOSTLE_ASSERT(depth != 0);
  const MeshData& data = mesh.loaded();
  std::vector<Vec3> points =
      longTable(data.points.size(), [&](std::size_t k) { return linear * data.points[k]; });
  const std::vector<std::uint32_t> leader = weldBorders(points, data.triangles, std::abs(depth) / 16);

  std::vector<Mat3> normal_equations = longTable(points.size(), [](std::size_t) { return Mat3{} * 1e-3; });
  std::vector<Vec3> right_side = longTable(points.size(), [](std::size_t) { return Vec3{}; });
  Pacer pace;
  for (const Corners& corners : data.triangles) {
    pace();
    const Triangle t = triangleOf(points, corners);
    const Vec3 area = areaNormal(t);
    if (length(area) < 1e-6 * depth * depth) continue;
    const Vec3 normal = normalized(area);
    for (int k = 0; k < 3; ++k) {
      const Vec3 weighted = normal * portable::atan2(length(area), -dot(edge(t, k), edge(t, (k + 2) % 3)));
      const std::uint32_t point = leader[corners[k]];
      right_side[point] += weighted;
      for (int axis = 0; axis < 3; ++axis)
        normal_equations[point].column[axis] += weighted * at(normal, axis);
    }
  }
  const double inward = determinant(linear) < 0 ? depth : -depth;
  for (std::size_t k = 0; k < points.size(); ++k) {
    pace();
    const Vec3 shift = inverse(normal_equations[leader[k]]) * right_side[leader[k]];
    points[k] += shift * (inward / std::max(1.0, length(shift) / 3));  // a spike would shoot far
  }
  return {std::move(points),
          longTable(data.triangles.size(), [&](std::size_t k) { return data.triangles[k]; })};
}

}  // namespace jostle
