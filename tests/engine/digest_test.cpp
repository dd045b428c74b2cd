// Digests of the exact results of drags, pushes, heaps and schools. A move or a rename must leave them as
// they are. A fix that changes one stores the value that the failing test prints, and says why in its commit.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <ios>

#include "base/processor.h"
#include "jostle/drag.h"
#include "jostle/dressing.h"
#include "jostle/preview.h"
#include "jostle/school.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

/// A running hash of the bits of numbers.
class Digest {
 public:
  void add(double value) { hash_ = Random(hash_, std::bit_cast<std::uint64_t>(value + 0.0)).bits(); }
  template <std::integral Whole>
  void add(Whole value) {
    add(static_cast<double>(value));
  }
  void add(Vec3 v) { addAll(v.x, v.y, v.z); }
  void add(Quat q) { addAll(q.x, q.y, q.z, q.w); }
  void add(const std::pair<ObjectId, ObjectId>& pair) { addAll(pair.first, pair.second); }
  void add(const Contact& contact) { addAll(contact.object, contact.point, contact.normal); }
  void add(const Splash& s) { addAll(s.time, s.fish, s.position, s.velocity, s.entering); }
  void add(const Droplet& d) { addAll(d.id, d.position, d.velocity, d.radius); }
  void add(const Ring& ring) { addAll(ring.id, ring.position, ring.radius, ring.strength); }
  void add(const DragResult& r) { addAll(static_cast<int>(r.status), r.contacts, r.touched, r.pushed); }
  void add(const Scene& scene) {
    for (const ObjectId id : scene.ids()) addAll(id, scene.matrix(id));
  }
  template <class List>
  auto add(const List& list) -> decltype(void(list.size())) {
    add(list.size());
    for (const auto& item : list) add(item);
  }
  template <class... Values>
  void addAll(const Values&... values) {
    (add(values), ...);
  }

  [[nodiscard]] std::uint64_t value() const { return hash_; }

 private:
  std::uint64_t hash_ = 0;
};

/// Results depend on the last bits of the maths library, and on the width of the processor's vectors.
bool computesLikeTheStoredDigests() {
  Digest digest;
  Random random(1);
  for (int k = 0; k < 20000; ++k) {
    const double x = random.uniform(-8, 8);
    const double y = random.uniform(0, 1);
    digest.addAll(std::sin(x), std::cos(x), std::exp(x), std::log(y), std::atan2(x, y), std::asin(y),
                  std::acos(y), std::pow(y, x), std::cbrt(x), std::hypot(x, y));
  }
  return hasAvx2() && digest.value() == 0xcf6793e5577bf6a7;
}

/// Runs `play` on each of the first `count` seeds, and compares what it adds up with the stored digest.
void expectDigest(std::uint64_t stored, int count, const std::function<void(Random&, Digest&)>& play) {
  if (!computesLikeTheStoredDigests()) GTEST_SKIP() << "The digests need AVX2 and the maths of glibc 2.36.";
  Digest digest;
  for (int seed = 0; seed < count; ++seed) {
    Random random(seed);
    play(random, digest);
  }
  EXPECT_EQ(digest.value(), stored) << "The digest is now 0x" << std::hex << digest.value();
}

ObjectId addRandomProp(Scene& scene, Random& random, Vec3 position) {
  const Mesh mesh = randomProp(random);
  return scene.add(mesh, placedAt(position, randomLinear(random)));
}

/// Adds a floor of uneven tiles at a height of zero, with props on it and in it, and returns the props.
std::vector<ObjectId> addClutteredFloor(Scene& scene, Random& random, int props) {
  const Mesh tile = box({3, 1, 3});
  for (const double x : {-3, 0, 3}) {
    for (const double z : {-3, 0, 3}) scene.add(tile, placedAt({x, random.uniform(-0.5, -0.4992), z}));
  }
  std::vector<ObjectId> ids(props);
  for (ObjectId& id : ids) id = addRandomProp(scene, random, random.inBall(1.5) + Vec3{0, 1, 0});
  return ids;
}

/// Wanders toward `aim` with moves, and with turns and scales as often as `turns` says.
void playEvents(Scene& scene, Drag& drag, Vec3 aim, double turns, Random& random, Digest& digest) {
  const Vec3 axis = random.direction();
  for (int event = 1; event <= 8; ++event) {
    if (!random.chance(turns)) {
      digest.add(drag.move(aim * (event / 6.0) + random.inBall(0.5)));
    } else if (random.chance(0.6)) {
      digest.add(drag.rotate(axis, random.uniform(-2, 2)));
    } else {
      digest.add(drag.scale(Vec3{1, 1, 1} + random.inBall(0.6)));
    }
    digest.add(scene);
  }
}

/// Grabs one or two props above a cluttered floor, and drags them down through it.
void playClearStart(const GrabOptions& options, double turns, Random& random, Digest& digest) {
  Scene scene({0, 1, 0}, random.chance(0.2));
  addClutteredFloor(scene, random, 4);
  std::vector<ObjectId> ids{addRandomProp(scene, random, {0, 6, 0})};
  if (random.chance(0.3)) ids.push_back(addRandomProp(scene, random, {1.5, 6, 0}));
  Drag drag(scene, ids, options);
  playEvents(scene, drag, {1, -8, 0.5}, turns, random, digest);
}

TEST(Digest, Moves) {
  expectDigest(0xcf78fc641c9fc041, 12,
               [](Random& random, Digest& digest) { playClearStart({}, 0, random, digest); });
}

TEST(Digest, TurnsAndScales) {
  expectDigest(0xa2a1371901ebcacf, 10,
               [](Random& random, Digest& digest) { playClearStart({}, 0.5, random, digest); });
}

TEST(Digest, GrabOptions) {
  expectDigest(0x7eb18592ac8222b4, 14, [](Random& random, Digest& digest) {
    GrabOptions options;
    options.tilt = random.chance(0.4);
    options.give_way = random.chance(0.5);
    options.sink = random.chance(0.4) ? 0.1 : 0;
    if (random.chance(0.3)) options.snap = {0.25, 0.1, 0.1};
    if (random.chance(0.3)) options.within = {{1, 0, 0}, {0, 1, 0}};
    if (random.chance(0.3)) options.locks.emplace_back().translate[2] = true;
    playClearStart(options, 0.3, random, digest);
  });
}

TEST(Digest, SlidesOverSeams) {
  expectDigest(0xd6b5ead84074c55c, 8, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 0);
    const std::vector<ObjectId> ids{scene.add(box(), placedAt({-3, 0.6, 0}))};
    Drag drag(scene, ids);
    playEvents(scene, drag, {6, -1, 2}, 0, random, digest);
  });
}

TEST(Digest, StartsThatOverlap) {
  expectDigest(0xb572522b92cba08e, 16, [](Random& random, Digest& digest) {
    Scene scene;
    std::vector<ObjectId> ids{addClutteredFloor(scene, random, 3).back()};
    if (random.chance(0.2)) ids = {scene.add(scene.mesh(ids[0]), scene.matrix(ids[0]))};
    if (random.chance(0.2)) ids = {scene.add(box(), placedAt({3, 0.5, 3}))};
    Drag drag(scene, ids);
    playEvents(scene, drag, random.inBall(3), 0.25, random, digest);
  });
}

TEST(Digest, Pushes) {
  expectDigest(0x3cd6a73d5140d7fd, 6, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 0);
    scene.add(box({1, 9, 9}), placedAt({6, 0, 0}));
    GrabOptions options;
    for (const double x : {-2.0, 0.6, 3.2}) options.push.push_back(addRandomProp(scene, random, {x, 2, 0}));
    const std::vector<ObjectId> ids{scene.add(box({0.5, 3, 3}), placedAt({-4, 1.6, 0}))};
    Drag drag(scene, ids, options);
    playEvents(scene, drag, {7, 0, 0}, 0.1, random, digest);
  });
}

TEST(Digest, Drops) {
  expectDigest(0x81f9cbf48fe6fb9e, 10, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 2);
    std::vector<ObjectId> ids;
    for (const double y : {9, 5, 13}) ids.push_back(addRandomProp(scene, random, {0, y, 0}));
    digest.add(drop(scene, ids, random.chance(0.3)));
    digest.add(scene);
  });
}

TEST(Digest, Overlaps) {
  expectDigest(0x8e3ee3508ef61a4a, 10, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 8);
    digest.add(overlaps(scene));
  });
}

TEST(Digest, Separating) {
  expectDigest(0x246c9399e38ea9f8, 8, [](Random& random, Digest& digest) {
    Scene scene;
    digest.add(separate(scene, addClutteredFloor(scene, random, 4)));
    digest.add(scene);
  });
}

TEST(Digest, Settling) {
  expectDigest(0x3fa75cffd938b13, 4, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 0);
    std::vector<ObjectId> ids;
    for (const double y : {2, 5, 8}) ids.push_back(addRandomProp(scene, random, {0, y, 0}));
    digest.add(settle(scene, ids, {random.uniform(0.2, 1), random.chance(0.25)}));
    digest.add(scene);
  });
}

TEST(Digest, SettlingFromOverlaps) {
  expectDigest(0x2fa5812339aff3f8, 3, [](Random& random, Digest& digest) {
    Scene scene;
    digest.add(settle(scene, addClutteredFloor(scene, random, 3)));
    digest.add(scene);
  });
}

TEST(Digest, Heaps) {
  expectDigest(0xdf935957f5ec64b6, 2, [](Random& random, Digest& digest) {
    Scene scene;
    scene.add(box({4, 12, 4}), placedAt({0, 6, 0}));
    const std::vector<Mesh> meshes{box({0.8, 0.4, 0.6}), torus(0.4, 0.15, 8)};
    ScatterOptions options;
    options.count = 14;
    options.centre = {0, 4, 0};
    options.seed = random.bits();
    options.size_variation = 0.2;
    digest.add(scatter(scene, meshes, options));
    digest.add(scene);
  });
}

TEST(Digest, Preview) {
  expectDigest(0xb0eec59f46b88652, 1, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 5);
    PreviewSettings settings;
    settings.width = 48;
    settings.height = 32;
    digest.add(renderPreview(scene, settings));
  });
}

void addTake(School& school, Digest& digest) {
  for (const double time : {0.0, 0.7, 6.1, 3.3}) {
    const SchoolFrame frame = school.at(time);
    const Spray spray = school.spray(time);
    digest.addAll(frame.positions, frame.velocities, frame.orientations, frame.lengths, frame.joints,
                  frame.poses, spray.droplets, spray.rings);
  }
  digest.add(school.splashes(0, 6));
}

SchoolSettings smallSchool(Random& random) {
  SchoolSettings settings;
  settings.count = 80;
  settings.seed = random.below(1000);
  return settings;
}

TEST(Digest, SchoolInOpenWater) {
  expectDigest(0x5636519b51f3d2c4, 2, [](Random& random, Digest& digest) {
    School school(smallSchool(random));
    school.setTarget({{0, 4}, {{5, -2, 0}, {12, -2, 9}}});
    addTake(school, digest);
  });
}

TEST(Digest, SchoolAmongObstacles) {
  expectDigest(0x9e979c4637628b09, 2, [](Random& random, Digest& digest) {
    Scene scene;
    scene.add(box({3, 12, 8}), placedAt({16, -3, 0}, randomTurn(random)));
    scene.add(sheet(200, 4), placedAt({0, -5, 0}));
    School school(smallSchool(random), &scene);
    school.setPath(std::vector<Vec3>{{0, -2, 0}, {25, -2, 0}, {25, -2, 20}}, random.chance(0.5));
    addTake(school, digest);
  });
}

TEST(Digest, SchoolUnderDirection) {
  expectDigest(0xda636fbaf735fab3, 2, [](Random& random, Digest& digest) {
    SchoolSettings settings = smallSchool(random);
    settings.up = {0, 0, 1};
    settings.length = 0.4;
    settings.glide = 0.3;
    settings.swell_height = 0.1;
    School school(settings);
    school.setKeys(Control::kSpeed, {{1, 4}, {2, 4}});
    school.setKeys(Control::kLeapRate, {{0, 3}, {0, 0.8}});
    school.setRepellers(std::vector<Repeller>{{{{0, 5}, {{9, 3, -1}, {3, -3, -1}}}, 2, true}});
    FishOverride hero;
    hero.size = 2;
    hero.leaps = {2.5};
    hero.target = {{0}, {{4, 6, -1}}};
    school.setOverride(3, hero);
    school.feed(0, {6, 0, -1});
    addTake(school, digest);
  });
}

TEST(Digest, ClassicSchool) {
  expectDigest(0x681314cbec1dd7f, 1, [](Random& random, Digest& digest) {
    SchoolSettings settings = smallSchool(random);
    settings.style = SchoolStyle::kClassic;
    School school(settings);
    school.setTarget({{0, 4}, {{5, -2, 0}, {12, -2, 9}}});
    addTake(school, digest);
  });
}

TEST(Digest, FishBodies) {
  expectDigest(0x2b19497109247b95, 1, [](Random& /*random*/, Digest& digest) {
    for (const Mesh& mesh : {fishMesh(), coneMesh()}) {
      const FishBody body(mesh, {1, 0, 0}, {0, 1, 0});
      for (int pose = 0; pose < FishBody::kPoses; ++pose) digest.add(body.bend(FishBody::pose(pose)));
    }
  });
}

}  // namespace
}  // namespace jostle::testing
