#include "jostle/dressing.h"

#include <gtest/gtest.h>

#include "contact/friction_qp.h"
#include "contact/qp.h"
#include "geometry/mesh_data.h"
#include "jostle/strewing.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

/// Every edge of every cone, as the drags' own solver takes them.
std::vector<HalfSpace> spelledOut(std::span<const ContactConstraint> supports, Vec3 pull) {
  std::vector<HalfSpace> spaces;
  for (const ContactConstraint& support : supports) {
    const auto add = [&](Vec3 way, double least) {
      const Vec3 torque = cross(support.arm, way);
      spaces.push_back({{way.x, way.y, way.z, torque.x, torque.y, torque.z}, least});
    };
    add(support.normal, -support.slack);
    const Vec3 downhill = normalized(across(pull, support.normal));
    for (int k = 0; k < 8; ++k)
      add(support.normal + fromTurn(support.normal * (k * kPi / 4)) * downhill * support.friction,
          -support.play);
  }
  return spaces;
}

TEST(FrictionQp, FindsTheProjectionOntoEveryCone) {
  FrictionQp solver;
  for (int seed = 0; seed < seeds(200); ++seed) {
    Random random(seed);
    const Vec3 pull = random.direction();
    std::vector<ContactConstraint> supports(1 + random.below(8));
    for (ContactConstraint& support : supports) {
      support.arm = random.inBall();
      support.normal = normalized(random.direction() - pull);
      support.friction = random.uniform();
      support.slack = random.chance(0.5) ? 0 : random.uniform(0, 0.3);
      support.play = 2 * support.slack;
    }
    std::vector<Twist> twists;
    if (seed % 2 == 0) {
      ASSERT_TRUE(solver.solve(std::vector<Inertia>(1), supports, pull, 1e-10, twists)) << seed;
    } else {  // it starts from the answer for some of the supports, under another pull
      const std::span some = std::span(supports).first(supports.size() / 2);
      ASSERT_TRUE(solver.solve(std::vector<Inertia>(1), some, pull * random.uniform(0.1, 9), 1e-10, twists));
      ASSERT_TRUE(solver.solveAgain(supports, pull, 1e-10, twists)) << seed;
    }
    const Step x = solveQp({pull.x, pull.y, pull.z}, spelledOut(supports, pull), 1e-10).value();
    EXPECT_LT(length(twists[0].shift - Vec3{x[0], x[1], x[2]}), 1e-6) << seed;
    EXPECT_LT(length(twists[0].turn - Vec3{x[3], x[4], x[5]}), 1e-6) << seed;
  }
}

TEST(Settle, LeavesAnyPropsTouchingAndClearAndThenAlone) {
  for (int seed = 0; seed < seeds(12); ++seed) {
    Random random(seed);
    Scene scene;
    std::vector<ObjectId> ids{scene.add(sheet(200, 3), kIdentity)};
    for (int k = 0; k < 6; ++k) {
      const Mesh mesh = randomProp(random);
      const Vec3 place = random.inBall() + Vec3{0, 1 + 2.0 * k, 0};
      ids.push_back(scene.add(mesh, placedAt(place, randomLinear(random))));
    }
    const std::vector<ObjectId> props(ids.begin() + 1, ids.end());
    const SettleOptions options{random.uniform(0.1, 1), random.chance(0.2)};
    ASSERT_EQ(settle(scene, props, options), props) << seed;

    std::vector<Matrix4> rests;
    for (const ObjectId id : props) {
      Oracle oracle;
      for (const ObjectId other : ids) {
        if (other != id) oracle.addObstacle(scene.mesh(other), scene.matrix(other));
      }
      oracle.setMover(scene.mesh(id), rests.emplace_back(scene.matrix(id)));
      EXPECT_FALSE(oracle.crosses()) << seed << " " << id;
      EXPECT_LT(oracle.distance(),
                5e-4 * sizeUnder(scene.mesh(id).data().bounds, toAffine(rests.back()).linear))
          << seed << " " << id;
    }
    settle(scene, props, options);
    for (std::size_t k = 0; k < props.size(); ++k) EXPECT_EQ(scene.matrix(props[k]), rests[k]) << seed;
  }
}

TEST(Scatter, PoursAHeapWithNoOverlap) {
  Scene scene;
  scene.add(sheet(50), kIdentity);
  ScatterOptions options;
  options.count = 20;
  const std::vector<ObjectId> ids = scatter(scene, std::vector{box(), torus(0.7, 0.2, 10)}, options);
  ASSERT_EQ(ids.size(), 20);
  EXPECT_TRUE(overlaps(scene).empty());
  Oracle oracle;
  oracle.addObstacle(scene.mesh(0), kIdentity);
  for (const ObjectId id : ids) {
    oracle.setMover(scene.mesh(id), scene.matrix(id));
    EXPECT_FALSE(oracle.crosses()) << id;
    oracle.addObstacle(scene.mesh(id), scene.matrix(id));
  }
}

TEST(Strew, LeavesAnyPropsTouchingTheGroundAndClearBeforeAndAfterADab) {
  for (int seed = 0; seed < seeds(6); ++seed) {
    Random random(seed);
    Scene scene;
    const Mesh rough = surface(9, 9, [&](double u, double v) {
      return Vec3{u - 0.5, 0.4 * u * v, v - 0.5} * 14 + random.inBall(0.2);
    });
    const ObjectId ground = scene.add(rough, placedAt({}, diagonal({random.chance(0.5) ? 1.0 : -1.0, 1, 1})));
    const std::vector<Mesh> meshes{randomProp(random), randomProp(random)};
    StrewOptions options;
    options.count = 12;
    options.seed = random.bits();
    options.size_variation = 0.4;
    options.align = random.uniform();
    options.matrices = {placedAt({}, randomLinear(random)), placedAt({}, randomLinear(random))};
    const std::vector<ObjectId> ids = strew(scene, meshes, {&ground, 1}, options);
    ASSERT_EQ(ids.size(), 12) << seed;
    Dab dab;
    dab.radius = 3;
    dab.centre = toAffine(scene.matrix(ids[0])).translation;
    pushAside(scene, dab);

    Oracle on_ground;
    Oracle on_props;
    on_ground.addObstacle(rough, scene.matrix(ground));
    for (const ObjectId id : ids) {
      for (Oracle* oracle : {&on_ground, &on_props}) {
        oracle->setMover(scene.mesh(id), scene.matrix(id));
        EXPECT_FALSE(oracle->crosses()) << seed << " " << id;
      }
      const double size = sizeUnder(scene.mesh(id).data().bounds, toAffine(scene.matrix(id)).linear);
      EXPECT_LT(on_ground.distance(), 5e-4 * size) << seed << " " << id;
      on_props.addObstacle(scene.mesh(id), scene.matrix(id));
    }
  }
}

}  // namespace
}  // namespace jostle::testing
