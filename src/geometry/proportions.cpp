#include "geometry/proportions.h"

namespace jostle {

Proportions proportionsOf(const MeshInstance& instance) {
  // The tree's root holds a tight box round the whole mesh.
  const ObbNode& root = instance.mesh->tree().root();
  std::array<Vec3, 3> edges;
  for (std::size_t k = 0; k < 3; ++k) edges[k] = normalized(instance.matrix.linear * lane(root.axis[k], 0));
  // An uneven scale may have sheared that box, so each side is measured between its two faces.
  const MeshInstance centred{instance.mesh, {instance.matrix.linear, {}}};
  const double tolerance = 1e-4 * instance.size();
  std::array<std::pair<double, Vec3>, 3> sides;
  for (std::size_t k = 0; k < 3; ++k) {
    Vec3 axis = normalized(cross(edges[(k + 1) % 3], edges[(k + 2) % 3]));
    if (axis == Vec3{}) axis = edges[k] == Vec3{} ? Vec3{1, 0, 0} : edges[k];
    sides[k] = {-centred.lowest(axis, tolerance) - centred.lowest(-axis, tolerance), axis};
  }
  std::stable_sort(sides.begin(), sides.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  return {sides[0].first, sides[1].first, sides[2].first, sides[0].second, sides[2].second};
}

}  // namespace jostle
