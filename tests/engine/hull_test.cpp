#include <gtest/gtest.h>

#include "collision/hull_front.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

TEST(FarthestPoint, IsTheFarthestAndTheSameOnEveryInstructionSet) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    // Small whole numbers add up exactly, and tie often.
    const auto draw = [&] { return static_cast<float>(random.below(5) - 2); };
    std::vector<Lanes3> points(1 + random.below(6));
    for (Lanes3& row : points) {
      for (Lanes& axis : row) std::generate(axis.begin(), axis.end(), draw);
    }
    const Float3 direction{draw(), draw(), draw()};
    const auto height = [&](std::size_t k) {
      return dot(lane(points[k / kWidth], k % kWidth), {direction[0], direction[1], direction[2]});
    };
    const std::size_t found = supportedFarthestPoint().front()(points, direction);
    for (std::size_t k = 0; k < points.size() * kWidth; ++k) ASSERT_LE(height(k), height(found));
    for (const FarthestPoint search : supportedFarthestPoint()) ASSERT_EQ(search(points, direction), found);
  }
}

/// Walks one prop at another in steps of all lengths, and judges each cast by the OBB trees.
TEST(HullFront, MissesNoImpactAndInventsNone) {
  constexpr Gaps kBand{1.5e-4, 1e-4};
  int clear = 0;
  int blocked = 0;
  for (int seed = 0; seed < seeds(40); ++seed) {
    Random random(7, seed);
    const std::array meshes{randomProp(random), randomProp(random)};
    const Vec3 place = random.chance(0.3) ? random.inBall(1e5) : Vec3{};
    const MeshInstance obstacle{&meshes[1].data(), {randomLinear(random), place}};
    MeshInstance mover{&meshes[0].data(), {randomLinear(random), {}}};
    mover.matrix.translation = place + random.direction() * 4;
    HullCache hulls;
    HullFront front(hulls.hullOf(*mover.mesh), hulls.hullOf(*obstacle.mesh));
    const double tolerance = seed % 2 == 0 ? 1e-6 : 0.01;
    double stride = 0.4;
    for (int step = 0; step < 150; ++step) {
      const Vec3 way = normalized(place - mover.matrix.translation) + random.inBall(1.5);
      const Affine end{toMat3(fromTurn(random.inBall(stride))) * mover.matrix.linear,
                       mover.matrix.translation + way * stride};
      const Motion motion = motionTo(mover, end);
      std::vector<ShapeHit> hits;
      front.cast(mover, end, obstacle, kBand, tolerance, hits);
      for (const auto& [pair, impact] : hits) {
        const MeshInstance then{mover.mesh,
                                {mover.matrix.linear + motion.change.linear * impact.time,
                                 mover.matrix.translation + motion.change.translation * impact.time}};
        const PlacedPair placed(then, obstacle, pair);
        ASSERT_LT(closestPoints(placed.mover, placed.obstacle).distance, 1.1 * (kBand.rest + 3 * tolerance))
            << seed;
      }
      ++(hits.empty() ? clear : blocked);
      stride = std::clamp(hits.empty() ? 2 * stride : stride / 3, 1e-4, 0.4);
      if (!hits.empty()) continue;
      double limit = 1;
      ASSERT_FALSE(castShape(motion, obstacle, {kBand.stop, 0.5 * kBand.stop}, limit)) << seed;
      mover.matrix = end;
      if (step % 10 != 0) continue;
      const double distance = stride * random.uniform();
      ASSERT_EQ(front.isNear(mover, obstacle, distance), isNear(mover, obstacle, distance)) << seed;
    }
  }
  EXPECT_GT(clear, 1000);
  EXPECT_GT(blocked, 1000);
}

}  // namespace
}  // namespace jostle::testing
