// Finds a mesh's support point, which is its extreme point in a direction, by branch and bound on its tree.
#include "base/tolerances.h"
#include "geometry/obb_tree.h"

namespace jostle {
namespace {

struct SupportSearch {
  const ObbTree& tree;
  Vec3 direction;
  double tolerance;
  double best = kInfinity;

  void visit(Child child) {
    if (child.isLeaf()) {
      for (int k = 0; k < child.count(); ++k) {
        best = std::min(best, lowest(tree.triangle(child.first() + k), direction));
      }
      return;
    }
    const ObbNode& node = tree.nodes[child.index()];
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
  JOSTLE_ASSERT(!tree.triangles.empty() && tolerance >= 0);
  SupportSearch search{tree, direction, tolerance};
  search.visit(tree.nodes[0].child[0]);
  return search.best - tolerance;
}

}  // namespace jostle
