// Finds a mesh's support point, which is its extreme point in a direction, by branch and bound on its tree.
#include "base/safepoint.h"
#include "base/tolerances.h"
#include "geometry/obb_tree.h"

namespace jostle {
namespace {

/// A node takes about a tenth of a microsecond.
constexpr unsigned kSupportNodesPerSafepoint = 1024;

struct SupportSearch {
  const ObbTree& tree;
  Vec3 direction;
  double tolerance;
  double best = kInfinity;
  unsigned opened = 0;

  void visit(Child child) {
    if (child.isLeaf()) {
      for (const Corners& corners : tree.leaf(child))
        best = std::min(best, lowest(triangleOf(tree.points(), corners), direction));
      return;
    }
    if (++opened % kSupportNodesPerSafepoint == 0) safepoint();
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

}  // namespace jostle
