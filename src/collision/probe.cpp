#include "collision/probe.h"

#include "collision/placed_tree.h"

namespace jostle {
namespace {

class Walk {
 public:
  Walk(const Body& body, const Probe& probe, const double& limit, const TriangleVisitor& visit)
      : kernels_(supportedKernels().front()),
        unit_(std::max({body.size(), probe.radius, 1e-30})),
        tree_({body}, probe.origin, unit_, kernels_),
        matrix_(shifted(body.matrix, -probe.origin)),
        travel_(toFloats(probe.travel / unit_)),
        margin_(static_cast<float>(probe.radius / unit_)),
        limit_(limit),
        visit_(visit) {}

  void open(Child parent) {
    const Node* node = parent.isLeaf() ? nullptr : &tree_.tree().nodes[parent.index()];
    BoxLanes boxes;
    if (node != nullptr) {
      tree_.place(*node, boxes);
    } else {
      TriangleLanes triangles;
      tree_.place(parent, triangles);
      kernels_.boxTriangles(triangles, boxes);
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

  const Kernels& kernels_;
  double unit_;
  PlacedTree tree_;
  Affine matrix_;
  Float3 travel_;
  float margin_;
  const double& limit_;
  const TriangleVisitor& visit_;
};

/// For a ray from the origin. Neighbours compute the same volume for the edge they share, so no ray slips
/// between them.
double crossingTime(const Triangle& t, Vec3 travel) {
  const Vec3 volumes{dot(travel, cross(t[0], t[1])), dot(travel, cross(t[1], t[2])),
                     dot(travel, cross(t[2], t[0]))};
  if (largest(volumes) > 0 && largest(-volumes) > 0) return kInfinity;
  const Vec3 normal = areaNormal(t);
  const double time = dot(t[0], normal) / dot(travel, normal);
  return time >= 0 ? time : kInfinity;
}

}  // namespace

void walkTriangles(const Body& body, const Probe& probe, const double& limit, const TriangleVisitor& visit) {
  Walk(body, probe, limit, visit).open(Child::node(0));
}

bool isNear(Vec3 point, const Body& body, double distance) {
  double limit = 1;
  const auto test = [&](const Triangle& triangle, std::uint32_t) {
    if (separation({}, triangle).distance < distance) limit = -1;
  };
  walkTriangles(body, {point, {}, distance}, limit, std::ref(test));
  return limit < 0;
}

std::optional<RayHit> castRay(const World& world, Vec3 origin, Vec3 travel, double limit) {
  std::optional<RayHit> first;
  const double rounding = 1e-12 * (largest(abs(origin)) + largest(abs(travel)));
  world.index().cast(grown({origin, origin}, rounding), travel, limit, [&](ObjectId id) {
    const auto test = [&](const Triangle& triangle, std::uint32_t index) {
      if (const double time = crossingTime(triangle, travel); time < limit) {
        limit = time;
        first = {id, index, time};
      }
    };
    walkTriangles(world.body(id), {origin, travel}, limit, std::ref(test));
  });
  return first;
}

}  // namespace jostle
