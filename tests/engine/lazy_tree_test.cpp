// Large meshes, whose trees are built only where they are walked.
#include <gtest/gtest.h>

#include <thread>

#include "base/executor.h"
#include "collision/ray_cast.h"
#include "contact/overlap.h"
#include "interrupter.h"
#include "jostle/drag.h"
#include "jostle/dressing.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

Mesh hills(std::uint32_t cells) {
  return surface(cells, cells, [](double u, double v) {
    return Vec3{100 * u, portable::sin(90 * u) * portable::cos(90 * v), 100 * v};
  });
}

Mesh shuffledCopy(const Mesh& mesh) {
  Random random(1);
  std::vector<Corners> triangles(mesh.triangles().begin(), mesh.triangles().end());
  for (int k = 1; k < std::ssize(triangles); ++k) std::swap(triangles[k], triangles[random.below(k + 1)]);
  return {{mesh.points().begin(), mesh.points().end()}, triangles};
}

/// Everything that a whole walk finds.
struct WalkedTree {
  explicit WalkedTree(const Mesh& mesh) : tree(mesh.data().tree()) { walk(Child(tree.root())); }

  void walk(Child child) {
    if (child.isLeaf()) {
      triangles.insert(triangles.end(), tree.leaf(child).begin(), tree.leaf(child).end());
      return;
    }
    const ObbNode& node = tree.node(child);
    boxes.insert(boxes.end(), {node.centre, node.half, node.axis[0], node.axis[1], node.axis[2]});
    for (int k = 0; k < node.count; ++k) {
      const std::size_t first = triangles.size();
      walk(node.child[k]);
      const Mat3 axes{{lane(node.axis[0], k), lane(node.axis[1], k), lane(node.axis[2], k)}};
      for (const Corners& corners : std::span(triangles).subspan(first)) {
        for (const Vec3 point : triangleOf(tree.points(), corners)) {
          const Vec3 within = transposedTimes(axes, point - node.origin - lane(node.centre, k));
          furthest_outside = std::max(furthest_outside, largest(abs(within) - lane(node.half, k)));
        }
      }
    }
  }

  const ObbTree& tree;
  std::vector<Corners> triangles;
  std::vector<Lanes3> boxes;
  double furthest_outside = 0;
};

std::vector<Corners> inStandardOrder(std::span<const Corners> triangles) {
  std::vector<Corners> sorted(triangles.begin(), triangles.end());
  for (Corners& c : sorted) std::rotate(c.begin(), std::min_element(c.begin(), c.end()), c.end());
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

TEST(LazyTree, HoldsEachTriangleOnceAndWithinAllItsBoxes) {
  const Mesh pile({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, std::vector<Corners>(40'000, {0, 1, 2}));
  const Mesh crowded = surface(140, 140, [](double u, double v) {
    return Vec3{100 / (1 + 1e4 * u), u * v, 100 / (1 + 1e4 * v)};
  });
  for (const Mesh& mesh : {hills(140), shuffledCopy(hills(140)), pile, crowded}) {
    const WalkedTree walked(mesh);
    EXPECT_EQ(inStandardOrder(walked.triangles), inStandardOrder(mesh.triangles()));
    EXPECT_LT(walked.furthest_outside, 2e-5);
  }
}

/// Takes the cells along a side of the hills. The smaller tree is built at once, and the larger in branches.
class LazyTreeOfHills : public ::testing::TestWithParam<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Cells, LazyTreeOfHills, ::testing::Values(140, 185));

TEST_P(LazyTreeOfHills, IsTheSameHoweverItWasBuilt) {
  const Mesh plain = hills(GetParam());
  const WalkedTree expected(plain);
  const auto expectSame = [&](const Mesh& mesh) {
    const WalkedTree walked(mesh);
    EXPECT_TRUE(walked.triangles == expected.triangles && walked.boxes == expected.boxes);
  };

  // Its triangles are asked for from the last, and the work is abandoned again and again.
  const Mesh interrupted = hills(GetParam());
  int interruptions = 0;
  for (auto k = static_cast<std::uint32_t>(plain.triangles().size()); k > 1000; k -= 1000) {
    Triangle found;
    interruptions += Interrupter::untilDone([&] { found = interrupted.data().tree().triangle(k - 1); });
    EXPECT_EQ(found, expected.tree.triangle(k - 1));
  }
  EXPECT_GT(interruptions, 4);
  expectSame(interrupted);

  const Mesh shared = hills(GetParam());
  std::thread other([&] { expectSame(shared); });
  Executor executor(3);
  const Executor::Scope scope(executor);
  expectSame(shared);
  other.join();
}

TEST_P(LazyTreeOfHills, AnotherCallCanFinishWhatAPausedOneBegan) {
  struct Intruder final : Supervisor {
    void atSafepoint() override {
      const Scope none(nullptr);
      if (--countdown == 0) seen = WalkedTree(mesh).triangles;
    }
    Mesh mesh = hills(GetParam());
    int countdown = 0;
    std::vector<Corners> seen;
  };
  for (const int countdown : {3, 6, 9}) {
    Intruder intruder;
    intruder.countdown = countdown;
    const Supervisor::Scope scope(&intruder);
    const WalkedTree walked(intruder.mesh);
    EXPECT_TRUE(walked.triangles == intruder.seen);
  }
}

TEST(LazyTree, WorkAtOnePlaceBuildsLittleOfATerrain) {
  for (const Mesh& ground : {hills(300), shuffledCopy(hills(300))}) {
    Scene scene({0, 1, 0}, false, 1);
    const Mesh on_demand = Mesh::onDemand({0, -1, 0}, {100, 1, 100}, [ground] { return ground; });
    scene.add(on_demand, toMatrix({}));
    const std::vector crates{scene.add(box(), toMatrix({{}, {30, 3, 30}})),
                             scene.add(box(), toMatrix({{}, {35, 0, 35}}))};
    EXPECT_EQ(overlaps(scene).size(), 1U);
    EXPECT_EQ(separate(scene, crates), crates);
    EXPECT_FALSE(drop(scene, crates).empty());
    EXPECT_TRUE(castRay({&ground.data(), {}}, {{33, 9, 33}, {0, -1, 0}}));
    EXPECT_LT(ground.data().tree().builtSize(), ground.triangles().size() / 8);
  }
}

TEST(LazyTree, TheFirstTouchOfAMiddlingMeshLeavesNothingToBuild) {
  const Mesh ground = hills(140);
  EXPECT_TRUE(castRay({&ground.data(), {}}, {{33, 9, 33}, {0, -1, 0}}));
  EXPECT_EQ(ground.data().tree().builtSize(), ground.triangles().size());
}

TEST(LazyTree, TheHeightOfALevelTerrainNeedsNoTree) {
  const Mesh ground = hills(60);
  const MeshInstance instance{&ground.data(), {toMat3(fromTurn({kPi / 2, 0, 0})) * 2, {1, 2, 3}}};
  for (const Vec3 direction : {Vec3{0, 0, 1}, Vec3{0, 0, -1}}) {
    double least = kInfinity;
    for (const Vec3 point : ground.points()) least = std::min(least, dot(instance.matrix * point, direction));
    EXPECT_NEAR(instance.lowest(direction, 1e-3), least - 0.5e-3, 0.501e-3);
  }
  EXPECT_FALSE(ground.data().hasTree());
}

TEST(Twins, EqualArraysInOnePlaceAreKnownWithoutATree) {
  const Mesh a = hills(100);
  const Mesh b = hills(100);
  const Affine matrix{toMat3(fromTurn({0.3, 0.5, 0.7})), {10, 20, 30}};
  const Affine rounded{matrix.linear * (1 + 1e-7), matrix.translation * (1 - 1e-7)};
  EXPECT_TRUE(overlap(World({0, 1, 0}), {&a.data(), matrix}, {&b.data(), rounded}));
  EXPECT_TRUE(areTwins({&a.data(), matrix}, {&b.data(), rounded}, 0.01));
  EXPECT_FALSE(a.data().hasTree() || b.data().hasTree());
  EXPECT_FALSE(areTwins({&a.data(), matrix}, {&b.data(), shifted(matrix, {0.1, 0, 0})}, 0.01));
}

TEST(Twins, MeshesThatDifferInOneNumberAreNotEqual) {
  const Mesh original = hills(100);
  std::vector points(original.points().begin(), original.points().end());
  std::vector triangles(original.triangles().begin(), original.triangles().end());
  const auto isEqual = [&] {
    const Mesh copy(points, triangles);
    bool equal = false;
    Interrupter::untilDone([&] { equal = copy.data().equals(original.data()); });
    return equal;
  };
  EXPECT_TRUE(isEqual());
  points[5000].y *= -1;
  EXPECT_FALSE(isEqual());
  points[5000].y *= -1;
  --triangles.back()[2];
  EXPECT_FALSE(isEqual());
}

}  // namespace
}  // namespace jostle::testing
