#include "collision/sphere_cast.h"

#include "base/safepoint.h"
#include "collision/placed_tree.h"
#include "geometry/closest_points.h"

namespace jostle {
namespace {

/// Opening a leaf, and visiting its triangles, takes up to a few microseconds.
constexpr unsigned kSphereStepsPerSafepoint = 128;

class SphereTraversal {
 public:
  SphereTraversal(const MeshInstance& instance, const SphereCast& cast, const double& limit,
                  const TriangleVisitor& visit)
      : kernels_(supportedSatKernels().front()),
        unit_(std::max({instance.size(), cast.radius, 1e-30})),
        tree_({instance}, cast.origin, unit_, kernels_),
        matrix_(shifted(instance.matrix, -cast.origin)),
        travel_(toFloats(cast.travel / unit_)),
        margin_(static_cast<float>(cast.radius / unit_)),
        limit_(limit),
        visit_(visit) {}

  /// Tests the ball against the boxes of a node's children or a leaf's triangles, and goes on into those it
  /// meets.
  void open(Child parent) {
    if (++steps_ % kSphereStepsPerSafepoint == 0) safepoint();
    const ObbNode* node = parent.isLeaf() ? nullptr : &tree_.tree().node(parent);
    BoxLanes boxes;
    if (node != nullptr) {
      tree_.place(*node, boxes);
    } else {
      TriangleLanes triangles;
      tree_.place(parent, triangles);
      kernels_.boxTriangles(triangles, false, boxes);
    }
    unsigned bits = kernels_.testBall(boxes, travel_, {margin_, limit(), false}) &
                    firstLanes(node != nullptr ? node->count : parent.count());
    while (bits != 0) {
      const int k = takeEarliest(bits, boxes.enter);
      if (boxes.enter[k] > limit()) return;
      if (node != nullptr) {
        open(node->child[k]);
      } else {
        visit_(matrix_ * tree_.tree().triangle(parent.first() + k), parent.first() + k);
      }
    }
  }

 private:
  [[nodiscard]] float limit() const { return static_cast<float>(std::min(limit_, 1e30) * (1 + 1e-6)); }

  const SatKernels& kernels_;
  double unit_;
  PlacedTree tree_;
  Affine matrix_;
  Float3 travel_;
  float margin_;
  const double& limit_;
  const TriangleVisitor& visit_;
  unsigned steps_ = 0;
};

}  // namespace

void castSphere(const MeshInstance& instance, const SphereCast& cast, const double& limit,
                const TriangleVisitor& visit) {
  JOSTLE_ASSERT(cast.radius >= 0);
  SphereTraversal(instance, cast, limit, visit).open(Child(instance.mesh->tree().root()));
}

bool isNear(Vec3 point, const MeshInstance& instance, double distance) {
  double limit = 1;
  const auto test = [&](const Triangle& triangle, std::uint32_t) {
    if (closestPoints({}, triangle).distance < distance) limit = -1;
  };
  castSphere(instance, {point, {}, distance}, limit, std::ref(test));
  return limit < 0;
}

}  // namespace jostle
