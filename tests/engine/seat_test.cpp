// Placing under the cursor, at random points of random heaps, with FCL as the judge.
#include <gtest/gtest.h>

#include "geometry/mesh_instance.h"
#include "jostle/drag.h"
#include "jostle/query.h"
#include "jostle/replay.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

TEST(Place, ASeatIsClearAndTouchingAndNearTheCursor) {
  int seats = 0;
  int events = 0;
  for (int seed = 0; seed < seeds(12); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Scene scene;
    Oracle oracle;
    for (int k = 0; k < 7; ++k) {
      const Mesh mesh = k == 0 ? sheet(30) : randomProp(random);
      const Mat3 linear = k == 0 ? Mat3{} : randomLinear(random) * 1.5;
      const Matrix4 matrix = placedAt(k == 0 ? Vec3{} : random.inBall(2) + Vec3{0, 1, 0}, linear);
      scene.add(mesh, matrix);
      oracle.addObstacle(mesh, matrix);
    }
    const Mesh mesh = randomProp(random);
    const Mat3 linear = randomLinear(random) * 0.4;
    const std::vector<ObjectId> ids{scene.add(mesh, placedAt({9, 3, 9}, linear))};
    const double size = MeshInstance{&mesh.data(), {linear, {}}}.size();
    GrabOptions options;
    options.record = true;
    Drag drag(scene, ids, options);

    for (int event = 0; event < 25; ++event, ++events) {
      const Vec3 eye = Vec3{0, 9, 0} + random.inBall(7);
      const Vec3 way = random.inBall(2.5) - eye;
      const Matrix4 before = scene.matrix(ids[0]);
      const bool align = random.chance(0.3);
      const DragResult result = drag.place(eye, way, align, random.uniform(-4, 4));
      if (result.contacts.empty()) {
        EXPECT_EQ(result.status, Status::kBlocked);
        EXPECT_EQ(scene.matrix(ids[0]), before);
        continue;
      }
      ++seats;
      // A seat may be exactly flush, so it is judged a little way off its contacts.
      Vec3 off;
      for (const Contact& contact : result.contacts) off += contact.normal;
      oracle.setMover(mesh, scene.matrix(ids[0]));
      const double distance = std::max(oracle.distance(), oracle.distance(normalized(off) * (1e-5 * size)));
      EXPECT_GT(distance, 0) << "crossed";
      EXPECT_LT(distance, 5e-4 * size) << "in the air";
      const Vec3 centre = toAffine(scene.matrix(ids[0])) * mesh.data().bounds.centre();
      EXPECT_LT(length(centre - cast(scene, eye, way, ids).value_or(RayHit{}).point), 3 * size);
      EXPECT_GT(centre.y, -size / 2) << "under the floor";
    }
    EXPECT_FALSE(replay(drag.recording()).first_difference);
  }
  EXPECT_GT(seats, 0.95 * events);
}

}  // namespace
}  // namespace jostle::testing
