#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "collision/broad_phase.h"
#include "collision/placed_cache.h"
#include "collision/shape_cast.h"
#include "jostle/query.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

TEST(BroadPhase, FollowsEditsLikeAPlainList) {
  Random random(3);
  BroadPhase index;
  std::vector<Aabb> boxes(300);
  const auto randomBox = [&] {
    const Vec3 centre = random.inBall(10);
    return grown({centre, centre}, random.uniform(0, 2));
  };
  for (int edit = 0; edit < 4000; ++edit) {
    const int id = random.below(300);
    index.erase(id);
    boxes[id] = random.chance(0.7) ? randomBox() : Aabb{};
    if (!boxes[id].empty()) index.insert({id, boxes[id]});
    const Aabb query = randomBox();
    std::multiset<ObjectId> found;
    std::multiset<ObjectId> expected;
    index.overlapping(query, [&](ObjectId hit) { found.insert(hit); });
    for (int k = 0; k < 300; ++k) {
      if (intersect(boxes[k], query)) expected.insert(k);
    }
    ASSERT_EQ(found, expected);
  }
}

TEST(BroadPhase, StaysShallowForARowAndForAPile) {
  for (const double spacing : {1.0, 0.0}) {
    BroadPhase index;
    for (int id = 0; id < 4096; ++id) index.insert({id, {{id * spacing, 0, 0}, {id * spacing + 1, 1, 1}}});
    EXPECT_LE(index.height(), 20);
  }
}

TEST(MidPhase, MissesNoPairAndVisitsThemInOneOrderOnEveryInstructionSet) {
  int close_pairs = 0;
  for (int seed = 0; seed < seeds(12); ++seed) {
    Random random(4, seed);
    const Mesh a = randomProp(random);
    const Mesh b = randomProp(random);
    const Mat3 flatten = diagonal({1, seed % 4 == 3 ? 0.0 : 1.0, 1});
    const MeshInstance obstacle{&b.data(), {randomLinear(random) * flatten, {1e5, 0, 0}}};
    const Motion motion{{&a.data(), {randomLinear(random), Vec3{1e5, 0, 0} + random.inBall(0.5)}},
                        {randomTurn(random) * (seed % 2 * 0.3), random.inBall()}};
    std::set<std::pair<std::uint32_t, std::uint32_t>> expected;
    for (const double time : {0.0, random.uniform(), 1.0}) {
      const MeshInstance now{&a.data(),
                             {motion.start.matrix.linear + motion.change.linear * time,
                              motion.start.matrix.translation + motion.change.translation * time}};
      for (std::uint32_t i = 0; i < a.triangles().size(); i += 3) {
        for (std::uint32_t j = 0; j < b.triangles().size(); ++j) {
          if (closestPoints(now.triangle(i), obstacle.triangle(j)).distance < 0.01) expected.emplace(i, j);
        }
      }
    }
    close_pairs += static_cast<int>(expected.size());
    const auto visitedBy = [&](const SatKernels& kernels) {
      std::vector<std::pair<std::uint32_t, std::uint32_t>> visited;
      forEachCandidatePair({motion, obstacle, 0.01, nullptr, &kernels}, 1.0,
                           [&](std::uint32_t i, std::uint32_t j) { visited.emplace_back(i, j); });
      return visited;
    };
    const auto visited = visitedBy(supportedSatKernels().back());
    for (const auto& pair : visited) expected.erase(pair);
    EXPECT_EQ(expected.size(), 0U) << "seed " << seed;
    for (const SatKernels& kernels : supportedSatKernels())
      EXPECT_TRUE(visitedBy(kernels) == visited) << "seed " << seed;
  }
  EXPECT_GT(close_pairs, 200);
}

TEST(PlacedCache, KeepsEveryEntryInUseOnAPathLongerThanItself) {
  const std::array<int, 9> items{};
  PlacedCache<std::size_t, 4> cache;
  int placings = 0;
  const std::function<void(std::size_t)> descend = [&](std::size_t depth) {
    const auto place = [&](std::size_t& entry) {
      entry = depth;
      ++placings;
    };
    cache.with(&items[depth], place, [&](const std::size_t& entry) {
      if (depth + 1 < items.size()) descend(depth + 1);
      EXPECT_EQ(entry, depth);
    });
  };
  descend(0);
  EXPECT_EQ(placings, 9);
  descend(0);
}

// An instruction that only estimates its result gives other bits on Intel than on AMD, and errs by up to
// 4e-4.
TEST(MidPhase, NormalisesWithoutTheProcessorsEstimates) {
  Random random(6);
  TriangleLanes triangles{};
  for (Lanes3& corner : triangles.corner) {
    for (Lanes& lanes : corner) {
      for (float& value : lanes) value = static_cast<float>(random.uniform(-1, 1));
    }
  }
  for (const SatKernels& kernels : supportedSatKernels()) {
    TriangleLanes placed = triangles;
    kernels.placeTriangles({{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {}, 1, 1, {}, {}}, false, placed);
    BoxLanes boxes{};
    kernels.boxTriangles(placed, false, boxes);
    for (const Lanes3& normal : boxes.normal) {
      for (int k = 0; k < kWidth; ++k)
        EXPECT_NEAR(std::hypot(normal[0][k], normal[1][k], normal[2][k]), 0.995, 1e-6);
    }
  }
}

TEST(MidPhase, RulesOutAFlatContactWithoutVisitingIt) {
  const Mesh plate = sheet(1, 60);
  const Mat3 tilt = toMat3(fromTurn({0.4, 0.2, 0.5}));
  const MeshInstance mover{&plate.data(), {tilt, tilt * Vec3{0, 1e-4, 0}}};
  for (const Mesh& floor : {sheet(2, 60), sheet(1e5)}) {
    int visits = 0;
    forEachCandidatePair({sliding(mover, tilt * Vec3{0.2, 0, 0.1}), {&floor.data(), {tilt, {}}}, 5e-5}, 1.0,
                         [&](std::uint32_t, std::uint32_t) { ++visits; });
    EXPECT_LT(visits, 2000);  // what it meets before it looks for a plane, whatever the size of the contact
  }
}

TEST(ShapeCast, HaltsJustShortOfWhatFclFinds) {
  int hits = 0;
  for (int seed = 0; seed < seeds(40); ++seed) {
    Random random(5, seed);
    const Mesh a = randomProp(random);
    const Mesh b = randomProp(random);
    const MeshInstance obstacle{&b.data(), {randomLinear(random), {}}};
    const MeshInstance mover{&a.data(), {randomLinear(random), random.direction() * 5}};
    const Vec3 travel = mover.matrix.translation * -2;
    double limit = 1;
    const auto hit = castShape(sliding(mover, travel), obstacle, {2e-4, 1e-4}, limit);
    Oracle oracle;
    oracle.addObstacle(b, toMatrix(obstacle.matrix));
    oracle.setMover(a, toMatrix(mover.matrix));
    for (int k = 0; k <= 100; ++k)
      ASSERT_FALSE(oracle.crosses(travel * (limit * k / 100))) << "seed " << seed;
    if (!hit) continue;
    ++hits;
    EXPECT_NEAR(oracle.distance(travel * limit), 2e-4, 1.1e-4) << "seed " << seed;
  }
  EXPECT_GT(hits, 20);
}

TEST(RayCast, HitsTheNearestSurfaceEvenOnAnEdge) {
  Scene scene;
  const ObjectId lower = scene.add(sheet(4, 8));
  const ObjectId upper = scene.add(sheet(2, 8), placedAt({0, 1, 0}));
  scene.add(scene.mesh(upper), scene.matrix(upper));
  const RayHit hit = cast(scene, {0.25, 3, 0.25}, {0, -2, 0}).value_or(RayHit{-1, {}, 0, {}});
  EXPECT_EQ(hit.object, upper);
  EXPECT_DOUBLE_EQ(hit.distance, 2);
  EXPECT_EQ(hit.normal, (Vec3{0, 1, 0}));
  EXPECT_EQ(cast(scene, {0, 3, 0}, {0, -1, 0}, {{upper + 1, upper}}).value_or(hit).object, lower);
  EXPECT_FALSE(cast(scene, {0, 3, 0}, {0, 2, 0}));
  EXPECT_THROW(cast(scene, {}, {}), InputError);
  EXPECT_THROW(cast(scene, {}, {0, 1, 0}, {{9}}), InputError);
}

/// Returns the distance to the nearest triangle of a scene, by solving for each one's barycentric
/// coordinates.
double castByBruteForce(const Scene& scene, Vec3 origin, Vec3 direction) {
  double nearest = kInfinity;
  for (const ObjectId id : scene.ids()) {
    const Mesh mesh = scene.mesh(id);
    const Affine m = toAffine(scene.matrix(id));
    for (const Corners& c : mesh.triangles()) {
      const Vec3 a = m * mesh.points()[c[0]];
      const Mat3 system{{m * mesh.points()[c[1]] - a, m * mesh.points()[c[2]] - a, -direction}};
      const auto [u, v, time] = inverse(system) * (origin - a);
      if (u >= 0 && v >= 0 && u + v <= 1 && time >= 0) nearest = std::min(nearest, time);
    }
  }
  return nearest;
}

TEST(RayCast, AgreesWithBruteForceOnShearedMirroredAndFlattenedObjects) {
  int hits = 0;
  for (int seed = 0; seed < seeds(8); ++seed) {
    Random random(6, seed);
    const Vec3 centre{seed % 2 * 1e5, 0, 0};
    Scene scene;
    for (int k = 0; k < 6; ++k) {
      const Mesh mesh = randomProp(random);
      const Mat3 linear = randomLinear(random) * diagonal({1, k == 0 ? 0.0 : 1.0, 1});
      scene.add(mesh, placedAt(centre + random.inBall(1.5), linear));
    }
    for (int k = 0; k < 30; ++k) {
      const Vec3 origin = centre + random.inBall(4);
      const Vec3 direction = normalized(centre + random.inBall() - origin);
      const double expected = castByBruteForce(scene, origin, direction);
      const std::optional<RayHit> hit = cast(scene, origin, direction);
      ASSERT_EQ(hit.has_value(), expected < kInfinity) << "seed " << seed;
      if (!hit) continue;
      ++hits;
      EXPECT_NEAR(hit->distance, expected, 1e-6) << "seed " << seed;
      EXPECT_LT(dot(hit->normal, direction), 0);
    }
  }
  EXPECT_GT(hits, 80);
}

}  // namespace
}  // namespace jostle::testing
