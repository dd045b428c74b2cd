// Finds a mesh's support point, which is its extreme point in a direction, by branch and bound on its tree.
#include "base/long_loops.h"
#include "base/tolerances.h"
#include "geometry/mesh_instance.h"

namespace jostle {
namespace {

struct SupportSearch {
  const ObbTree& tree;
  Vec3 direction;
  double tolerance;
  double best = kInfinity;
  Pacer pace{};

  void visit(Child child) {
    if (child.isLeaf()) {
      for (const Corners& corners : tree.leaf(child))
        best = std::min(best, lowest(triangleOf(tree.points(), corners), direction));
      return;
    }
    pace();
    const ObbNode& node = tree.node(child);
    const double origin = dot(node.origin, direction);
    const double slack = kFloatSlack * length(direction);
    std::array<double, kWidth> bound{};
    for (int k = 0; k < kWidth; ++k) {
      bound[k] = origin + dot(lane(node.centre, k), direction) - slack * node.reach;
      for (int axis = 0; axis < 3; ++axis) {
        bound[k] -= (std::abs(dot(lane(node.axis[axis], k), direction)) + slack) * node.half[axis][k];
      }
    }
    while (true) {
      double* next = std::min_element(bound.data(), bound.data() + node.count);
      if (*next >= best - tolerance) return;
      *next = kInfinity;
      visit(node.child[next - bound.data()]);
    }
  }
};

}  // namespace

double lowestAlong(const ObbTree& tree, Vec3 direction, double tolerance) {
  JOSTLE_ASSERT(tree.size() > 0 && tolerance >= 0);
  SupportSearch search{tree, direction, tolerance};
  search.visit(tree.root().child[0]);
  return search.best - tolerance;
}

double MeshInstance::lowest(Vec3 direction, double tolerance) const {
  const Vec3 inward = transposedTimes(matrix.linear, direction);
  const double base = dot(matrix.translation, direction);
  // Along an axis of the mesh, its box has the answer. A search would build every valley of a terrain.
  const Aabb& box = mesh->loaded().bounds;
  const auto timesInward = [&](Vec3 v) { return Vec3{v.x * inward.x, v.y * inward.y, v.z * inward.z}; };
  const Vec3 least = min(timesInward(box.low), timesInward(box.high));
  const Vec3 spans = max(timesInward(box.low), timesInward(box.high)) - least;
  const double doubt = std::min({spans.x + spans.y, spans.y + spans.z, spans.z + spans.x});
  if (doubt <= tolerance) return least.x + least.y + least.z + doubt - tolerance + base;
  return lowestAlong(mesh->tree(), inward, tolerance) + base;
}

}  // namespace jostle
