#include <gmock/gmock.h>

#include "geometry/closest_points.h"
#include "geometry/inset.h"
#include "geometry/mesh_instance.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

Mesh meshOf(const Triangle& t) { return {{t[0], t[1], t[2]}, {{0, 1, 2}}}; }

TEST(Triangle, SeparationMatchesFcl) {
  Random random(1);
  for (int trial = 0; trial < seeds(3000); ++trial) {
    // Points of a coarse grid make parallel edges and shared planes common.
    const auto point = [&] {
      const Vec3 p = random.inBall(3);
      return trial % 2 == 0 ? p : Vec3{std::round(p.x), std::round(p.y), std::round(p.z)};
    };
    const Triangle a{point(), point(), point()};
    const Triangle b = shifted(Triangle{point(), point(), point()}, {0, 1e-3, 0});
    if (length(areaNormal(a)) < 1e-6 || length(areaNormal(b)) < 1e-6) continue;
    Oracle oracle;
    oracle.addObstacle(meshOf(b), kIdentity);
    oracle.setMover(meshOf(a), kIdentity);
    ASSERT_NEAR(std::max(0.0, closestPoints(a, b).distance), oracle.distance(), 2e-6) << "trial " << trial;
  }
}

TEST(Triangle, DegenerateOnesAreSegmentsAndPoints) {
  const Triangle floor{{{-1, 0, -1}, {0, 0, 2}, {1, 0, -1}}};
  const Vec3 above{0, 2, 0};
  EXPECT_DOUBLE_EQ(closestPoints({above, above, above}, floor).distance, 2);
  EXPECT_DOUBLE_EQ(closestPoints(floor, {above, above * 2, above * 3}).distance, 2);
  EXPECT_LE(closestPoints({above, -above, above}, floor).distance, 0);
  EXPECT_DOUBLE_EQ(closestPoints({above, above, above}, {}).distance, 2);
}

TEST(Triangle, ATinyGapBesideALongEdgeKeepsItsNormal) {
  const Mat3 turn = toMat3(fromTurn({0.3, 0.5, 0.7}));
  const Triangle huge = Affine{turn, {}} * Triangle{{{-1e5, 0, 0}, {1e5, 0, 0}, {0, -1e5, 0}}};
  const Triangle small = Affine{turn, {}} * Triangle{{{3, 1e-4, 0}, {4, 1, 1}, {2, 1, 1}}};
  EXPECT_NEAR(closestPoints(small, huge).distance, 1e-4, 1e-6);
}

TEST(ObbTree, FindsTheExtremePointOfALargeMesh) {
  Random random(2);
  const Mesh mesh = surface(90, 90, [&](double u, double v) {
    return Vec3{u, u * v, v} + random.inBall(0.01);
  });
  ASSERT_EQ(mesh.data().tree().size(), mesh.triangles().size());
  for (int trial = 0; trial < 50; ++trial) {
    const Vec3 direction = random.direction();
    double least = kInfinity;
    for (const Vec3 point : mesh.points()) least = std::min(least, dot(point, direction));
    const double found = lowestAlong(mesh.data().tree(), direction, 1e-6);
    EXPECT_LE(found, least);
    EXPECT_GE(found, least - 1.001e-6);
  }
}

TEST(ObbTree, CopesWithIdenticalTriangles) {
  const Mesh mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, std::vector<Corners>(20000, {0, 1, 2}));
  EXPECT_NEAR(lowestAlong(mesh.data().tree(), {-1, 0, 0}, 1e-3), -1.001, 1e-12);
}

TEST(Inset, MovesEveryFaceOfAMirroredBoxInward) {
  const Mesh thinner = inset(box().data(), diagonal({-2, 1, 1}), 0.01);
  for (const Vec3 point : thinner.points()) EXPECT_LT(length(abs(point) - Vec3{0.99, 0.49, 0.49}), 1e-4);
}

TEST(Mesh, NamesTheBadElement) {
  using ::testing::HasSubstr;
  using ::testing::ThrowsMessage;
  EXPECT_THAT(
      [] {
        Mesh({{}, {0, std::nan(""), 0}}, {});
      },
      ThrowsMessage<InputError>(HasSubstr("points[1][1]")));
  EXPECT_THAT([] { Mesh({{}, {}}, {{0, 1, 2}}); }, ThrowsMessage<InputError>(HasSubstr("triangles[0][2]")));
}

}  // namespace
}  // namespace jostle::testing
