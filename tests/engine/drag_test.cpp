// The promise, under random gestures in random heaps, with FCL as the judge.
#include "jostle/drag.h"

#include <gtest/gtest.h>

#include "geometry/mesh_instance.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

/// A prop above a heap, inside a room whose walls have no thickness.
struct Heap {
  static constexpr Vec3 kStart{0, 6, 0};

  explicit Heap(Random& random) : mesh(randomProp(random)) {
    add(box({12, 12, 12}), placedAt({0, 5, 0}));
    for (int k = 0; k < 5; ++k) {
      const Mesh prop = randomProp(random);
      const Mat3 linear = randomLinear(random);
      add(prop, placedAt(random.inBall(2), linear));
    }
    ids = {scene.add(mesh, placedAt(kStart, randomLinear(random)))};
  }

  void add(const Mesh& prop, const Matrix4& matrix) {
    scene.add(prop, matrix);
    oracle.addObstacle(prop, matrix);
  }

  [[nodiscard]] MeshInstance body() const { return {&mesh.data(), toAffine(scene.matrix(ids[0]))}; }
  [[nodiscard]] double gap() const { return 1e-4 * body().size(); }

  void expectSound(const DragResult& result) {
    oracle.setMover(mesh, scene.matrix(ids[0]));
    const double distance = oracle.distance();
    EXPECT_GT(distance, 0) << "crossed";
    EXPECT_LT(largest(abs(body().triangle(0)[0] - Vec3{0, 5, 0})), 6) << "left the room";
    EXPECT_NE(result.status, Status::kUnfinished);
    if (result.status != Status::kBlocked) return;
    EXPECT_LT(distance, 5 * gap()) << "blocked by thin air";
    EXPECT_FALSE(result.contacts.empty());
  }

  /// Whether some straight way toward the target, 30 gaps long, keeps a full gap from everything.
  bool hasWayForward(Vec3 pull, Random& random) {
    if (length(pull) < 300 * gap()) return false;
    for (int trial = 0; trial < 12; ++trial) {
      const Vec3 way =
          normalized(across(random.direction(), normalized(pull)) + normalized(pull) * 0.03 * (trial + 1));
      bool open = true;
      for (int k = 120; k > 0 && open; k -= k > 8 ? 4 : 1) {
        const Vec3 offset = way * (k * gap() / 4);
        open = !oracle.crosses(offset) && oracle.distance(offset) > gap();
      }
      if (open && length(pull - way * (30 * gap())) < length(pull)) return true;
    }
    return false;
  }

  Mesh mesh;
  Scene scene;
  Oracle oracle;
  std::vector<ObjectId> ids;
};

Vec3 wander(Vec3 target, Random& random) {
  return (largest(abs(target)) > 8 ? Vec3{} : target * 0.9) + random.inBall(random.chance(0.06) ? 40 : 0.4);
}

TEST(Drag, MovesNeverCrossAndStopOnlyWhereNoWayIsOpen) {
  int blocked = 0;
  for (int seed = 0; seed < seeds(20); ++seed) {
    Random random(7, seed);
    Heap heap(random);
    Drag drag(heap.scene, heap.ids);
    Vec3 target;
    for (int event = 0; event < 50; ++event) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", event " + std::to_string(event));
      target = wander(target, random);
      const DragResult result = drag.move(target - Heap::kStart);
      heap.expectSound(result);
      const Vec3 pull = target - heap.body().matrix.translation;
      if (result.status == Status::kReached) {
        EXPECT_LT(length(pull), 1e-12);
      } else {
        ++blocked;
        EXPECT_FALSE(heap.hasWayForward(pull, random));
      }
    }
  }
  EXPECT_GT(blocked, 300);
}

GrabOptions randomOptions(Random& random) {
  GrabOptions options;
  options.tilt = random.chance(0.4);
  options.give_way = random.chance(0.6);
  if (random.chance(0.3)) options.pivot = Heap::kStart + random.inBall();
  if (random.chance(0.3)) options.within = {{0, 1, 0}, random.direction()};
  return options;
}

TEST(Drag, MixedGesturesKeepThePromise) {
  for (int seed = 0; seed < seeds(24); ++seed) {
    Random random(8, seed);
    Heap heap(random);
    Drag drag(heap.scene, heap.ids, randomOptions(random));
    Vec3 target;
    Vec3 axis{0, 1, 0};
    double angle = 0;
    for (int event = 0; event < 40; ++event) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", event " + std::to_string(event));
      if (event == 0 || random.chance(0.4)) {
        target = wander(target, random);
        heap.expectSound(drag.move(target - Heap::kStart));
      } else if (random.chance(0.6)) {
        if (random.chance(0.2)) axis = random.direction();
        angle += random.uniform(-1, 1) * (random.chance(0.1) ? 7 : 0.3);
        heap.expectSound(drag.rotate(axis, angle));
      } else {
        heap.expectSound(drag.scale(Vec3{1, 1, 1} * random.uniform(0.6, 2) + random.inBall(0.4)));
      }
    }
  }
}

TEST(Drag, InSinglePrecisionEveryPoseStaysClearOnceRounded) {
  const auto rounded = [](Matrix4 matrix) {
    for (auto& row : matrix) {
      for (double& entry : row) entry = static_cast<float>(entry);
    }
    return matrix;
  };
  int blocked = 0;
  for (int seed = 0; seed < seeds(16); ++seed) {
    Random random(11, seed);
    const Vec3 origin = random.direction() * std::pow(10, random.uniform(1, 4.5));
    Scene scene({0, 1, 0}, true);
    Oracle oracle;
    for (int k = 0; k < 5; ++k) {
      const Mesh prop = randomProp(random);
      const Vec3 position = origin + random.inBall(1.5);
      const Matrix4 matrix = rounded(placedAt(position, randomLinear(random)));
      scene.add(prop, matrix);
      oracle.addObstacle(prop, matrix);
    }
    const Mesh mesh = randomProp(random);
    const std::array ids{scene.add(mesh, rounded(placedAt(origin + Heap::kStart, randomLinear(random))))};
    for (int gesture = 0; gesture < 8; ++gesture) {
      GrabOptions options;
      options.tilt = random.chance(0.3);
      const Vec3 inward = origin - toAffine(scene.matrix(ids[0])).translation;
      Drag drag(scene, ids, options);
      for (int event = 0; event < 5; ++event) {
        const DragResult result = random.chance(0.7) ? drag.move(inward + random.inBall())
                                                     : drag.rotate({1, 2, 3}, random.uniform(-1, 1));
        blocked += static_cast<int>(result.status == Status::kBlocked);
        oracle.setMover(mesh, rounded(scene.matrix(ids[0])));
        ASSERT_FALSE(oracle.crosses()) << "seed " << seed << ", gesture " << gesture << ", event " << event;
      }
      drag.finish();
      scene.setMatrix(ids[0], rounded(scene.matrix(ids[0])));
    }
  }
  EXPECT_GT(blocked, 200);
}

TEST(Drag, ASunkStartGoesNoDeeperAndLiftsOut) {
  for (int seed = 0; seed < seeds(30); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(9, seed);
    const Mesh mesh = randomProp(random);
    Scene scene;
    scene.add(sheet(40, 1 + random.below(40)));
    const Mat3 linear = randomLinear(random);
    const double bottom = MeshInstance{&mesh.data(), {linear, {}}}.lowest({0, 1, 0}, 0);
    const double top = -MeshInstance{&mesh.data(), {linear, {}}}.lowest({0, -1, 0}, 0);
    const Vec3 start{0, -bottom - (top - bottom) * (seed % 3 == 0 ? 0 : random.uniform(0, 0.6)), 0};
    const std::array ids{scene.add(mesh, placedAt(start, linear))};
    const auto moved = [&] { return toAffine(scene.matrix(ids[0])).translation - start; };
    Drag drag(scene, ids);
    drag.move({3, -2, 1});
    EXPECT_LT(length(moved() - Vec3{3, 0, 1}), 6e-4);
    EXPECT_GT(moved().y, -3e-5);
    EXPECT_EQ(drag.move({3, 5, 1}).status, Status::kReached);
  }
}

TEST(Drag, AStartInsideAHeapNeverEntersAnythingElse) {
  for (int seed = 0; seed < seeds(30); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(10, seed);
    const Mesh mesh = randomProp(random);
    const Matrix4 start = placedAt({}, randomLinear(random));
    Scene scene;
    Oracle clear_at_grab;
    for (int k = 0; k < 8; ++k) {
      const Mesh prop = randomProp(random);
      const Vec3 position = random.inBall(2.5);
      const Matrix4 matrix = placedAt(position, randomLinear(random));
      scene.add(prop, matrix);
      Oracle one;
      one.addObstacle(prop, matrix);
      one.setMover(mesh, start);
      if (!one.crosses()) clear_at_grab.addObstacle(prop, matrix);
    }
    const std::array ids{scene.add(mesh, start)};
    GrabOptions options;
    options.tilt = seed % 2 == 0;
    Drag drag(scene, ids, options);
    for (int event = 0; event < 10; ++event) {
      const DragResult result =
          event % 3 == 2 ? drag.rotate({1, 2, 3}, random.uniform()) : drag.move(random.inBall(2));
      clear_at_grab.setMover(mesh, scene.matrix(ids[0]));
      EXPECT_FALSE(clear_at_grab.crosses()) << "event " << event;
      EXPECT_NE(result.status, Status::kUnfinished);
    }
    drag.cancel();
    EXPECT_EQ(scene.matrix(ids[0]), start);
  }
}

TEST(Drag, BuildsTreesOnlyForWhatComesNear) {
  Scene scene;
  const Mesh close = box();
  const Mesh distant = box();
  const Mesh behind = box();
  scene.add(close, placedAt({3, 0, 0}));
  scene.add(behind, placedAt({30, 0, 0}));
  scene.add(distant, placedAt({0, 0, 50}));
  const std::array ids{scene.add(box())};
  Drag(scene, ids).move({100, 0, 0});
  EXPECT_TRUE(close.data().hasTree());
  EXPECT_FALSE(behind.data().hasTree());
  EXPECT_FALSE(distant.data().hasTree());
}

TEST(Drag, AnExceptionCancelsIt) {
  Scene scene;
  const std::array ids{scene.add(box())};
  const auto gesture = [&] {
    Drag drag(scene, ids);
    drag.move({1, 0, 0});
    drag.scale(-1);
  };
  EXPECT_THROW(gesture(), InputError);
  EXPECT_EQ(scene.matrix(ids[0]), kIdentity);
}

}  // namespace
}  // namespace jostle::testing
