#include <gtest/gtest.h>

#include <set>

#include "collision/probe.h"
#include "collision/sweep.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

bool overlap(const Aabb& a, const Aabb& b) { return largest(max(a.low - b.high, b.low - a.high)) <= 0; }

TEST(ObjectIndex, FollowsEditsLikeAPlainList) {
  Random random(3);
  ObjectIndex index;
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
      if (overlap(boxes[k], query)) expected.insert(k);
    }
    ASSERT_EQ(found, expected);
  }
}

TEST(ObjectIndex, StaysShallowForARowAndForAPile) {
  for (const double spacing : {1.0, 0.0}) {
    ObjectIndex index;
    for (int id = 0; id < 4096; ++id) index.insert({id, {{id * spacing, 0, 0}, {id * spacing + 1, 1, 1}}});
    EXPECT_LE(index.height(), 20);
  }
}

TEST(PairWalk, MissesNoPairOnAnyInstructionSet) {
  int close_pairs = 0;
  for (int seed = 0; seed < seeds(12); ++seed) {
    Random random(4, seed);
    const Mesh a = randomProp(random);
    const Mesh b = randomProp(random);
    const Mat3 flatten = diagonal({1, seed % 4 == 3 ? 0.0 : 1.0, 1});
    const Body obstacle{&b.data(), {randomLinear(random) * flatten, {1e5, 0, 0}}};
    const Motion motion{{&a.data(), {randomLinear(random), Vec3{1e5, 0, 0} + random.inBall(0.5)}},
                        {randomTurn(random) * (seed % 2 * 0.3), random.inBall()}};
    std::set<std::pair<std::uint32_t, std::uint32_t>> expected;
    for (const double time : {0.0, random.uniform(), 1.0}) {
      const Body now{&a.data(),
                     {motion.body.matrix.linear + motion.change.linear * time,
                      motion.body.matrix.translation + motion.change.translation * time}};
      for (std::uint32_t i = 0; i < a.triangles().size(); i += 3) {
        for (std::uint32_t j = 0; j < b.triangles().size(); ++j) {
          if (separation(now.triangle(i), obstacle.triangle(j)).distance < 0.01) expected.emplace(i, j);
        }
      }
    }
    close_pairs += static_cast<int>(expected.size());
    for (const Kernels& kernels : supportedKernels()) {
      auto missed = expected;
      walkPairs({motion, obstacle, 0.01, nullptr, &kernels}, 1.0, [&](std::uint32_t i, std::uint32_t j) {
        missed.erase({i, j});
      });
      EXPECT_EQ(missed.size(), 0U) << "seed " << seed;
    }
  }
  EXPECT_GT(close_pairs, 200);
}

TEST(PairWalk, RulesOutAFlatContactWithoutVisitingIt) {
  const Mesh plate = sheet(1, 60);
  const Mat3 tilt = toMat3(fromTurn({0.4, 0.2, 0.5}));
  const Body mover{&plate.data(), {tilt, tilt * Vec3{0, 1e-4, 0}}};
  for (const Mesh& floor : {sheet(2, 60), sheet(1e5)}) {
    int visits = 0;
    walkPairs({sliding(mover, tilt * Vec3{0.2, 0, 0.1}), {&floor.data(), {tilt, {}}}, 5e-5}, 1.0,
              [&](std::uint32_t, std::uint32_t) { ++visits; });
    EXPECT_LT(visits, 2000);  // what it meets before it looks for a plane, whatever the size of the contact
  }
}

TEST(Sweep, HaltsJustShortOfWhatFclFinds) {
  int hits = 0;
  for (int seed = 0; seed < seeds(40); ++seed) {
    Random random(5, seed);
    const Mesh a = randomProp(random);
    const Mesh b = randomProp(random);
    const Body obstacle{&b.data(), {randomLinear(random), {}}};
    const Body mover{&a.data(), {randomLinear(random), random.direction() * 5}};
    const Vec3 travel = mover.matrix.translation * -2;
    double limit = 1;
    const auto hit = sweep(sliding(mover, travel), obstacle, {2e-4, 1e-4}, limit);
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

TEST(Ray, HitsTheNearestSurfaceEvenOnAnEdge) {
  World world({0, 1, 0});
  world.add(sheet(4, 8), {});
  const ObjectId upper = world.add(sheet(2, 8), {{}, {0, 1, 0}});
  world.refresh();
  const RayHit hit = castRay(world, {0.25, 3, 0.25}, {0, -2, 0}, kInfinity).value_or(RayHit{-1, 0, 0});
  EXPECT_EQ(hit.object, upper);
  EXPECT_DOUBLE_EQ(hit.time, 1);
  EXPECT_FALSE(castRay(world, {0, 3, 0}, {0, -2, 0}, 0.9));
  EXPECT_FALSE(castRay(world, {0, 3, 0}, {0, 2, 0}, kInfinity));
}

}  // namespace
}  // namespace jostle::testing
