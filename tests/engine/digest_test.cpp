// Digests of the exact results of drags, pushes, heaps and schools, which hold on every system, compiler and
// processor. A move or a rename must leave them as they are. A fix that changes one stores the value that the
// failing test prints, and says why in its commit.
#include <gtest/gtest.h>

#include <bit>
#include <ios>

#include "jostle/audit.h"
#include "jostle/drag.h"
#include "jostle/dressing.h"
#include "jostle/pose_set.h"
#include "jostle/preview.h"
#include "jostle/school.h"
#include "jostle/seating.h"
#include "jostle/shot.h"
#include "jostle/strewing.h"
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
  void add(const Droplet& d) { addAll(d.id, d.position, d.velocity, d.radius, d.age, d.life, d.orientation); }
  void add(const Ring& r) { addAll(r.id, r.position, r.radius, r.strength, r.age, r.orientation, r.shape); }
  void add(const Crown& c) { addAll(c.id, c.position, c.orientation, c.scale, c.age, c.strength, c.shape); }
  void add(const Posture& p) { addAll(p.beat, p.effort, p.curl, p.arch, p.twist, p.air); }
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

/// Runs `play` on each of the first `count` seeds, and compares what it adds up with the stored digest.
void expectDigest(std::uint64_t stored, int count, const std::function<void(Random&, Digest&)>& play) {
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

TEST(Digest, Maths) {
  expectDigest(0x51fb68f20deff1b2, 2000, [](Random& random, Digest& digest) {
    const double reach = random.chance(0.5) ? 8 : 1e7;
    const double x = random.uniform(-reach, reach);
    const double y = random.uniform(0, 2);
    digest.addAll(portable::sin(x), portable::cos(x), portable::tan(x), portable::atan2(y, x),
                  portable::hypot(x, y), portable::exp(x), portable::log(y), portable::pow(y, x));
  });
}

TEST(Digest, Moves) {
  expectDigest(0x45dfcc30af53a749, 12,
               [](Random& random, Digest& digest) { playClearStart({}, 0, random, digest); });
}

TEST(Digest, TurnsAndScales) {
  expectDigest(0xb72d323d34dc8b3c, 10,
               [](Random& random, Digest& digest) { playClearStart({}, 0.5, random, digest); });
}

TEST(Digest, GrabOptions) {
  expectDigest(0x62856e5b13203aaf, 14, [](Random& random, Digest& digest) {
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
  expectDigest(0xd731047b808396ab, 8, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 0);
    const std::vector<ObjectId> ids{scene.add(box(), placedAt({-3, 0.6, 0}))};
    Drag drag(scene, ids);
    playEvents(scene, drag, {6, -1, 2}, 0, random, digest);
  });
}

TEST(Digest, StartsThatOverlap) {
  expectDigest(0x4a9c32409bd97de, 16, [](Random& random, Digest& digest) {
    Scene scene;
    std::vector<ObjectId> ids{addClutteredFloor(scene, random, 3).back()};
    if (random.chance(0.2)) ids = {scene.add(scene.mesh(ids[0]), scene.matrix(ids[0]))};
    if (random.chance(0.2)) ids = {scene.add(box(), placedAt({3, 0.5, 3}))};
    Drag drag(scene, ids);
    playEvents(scene, drag, random.inBall(3), 0.25, random, digest);
  });
}

TEST(Digest, Pushes) {
  expectDigest(0x6c9e2333b1d1c32d, 6, [](Random& random, Digest& digest) {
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

TEST(Digest, PlacingAndCarrying) {
  expectDigest(0x3de0fda2eee4e1c6, 6, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 4);
    const std::vector<ObjectId> tray{scene.add(box({2, 0.1, 2}), placedAt({3, 0.2, 3}))};
    const std::vector<ObjectId> rider{scene.add(torus(0.4, 0.15, 12), placedAt({3, 1, 3}))};
    drop(scene, tray);
    drop(scene, rider);
    GrabOptions options;
    options.carry = true;
    Drag drag(scene, tray, options);
    for (int event = 0; event < 6; ++event) {
      const Vec3 aim = random.inBall(4);
      const bool align = random.chance(0.5);
      digest.add(drag.place({0, 9, 9}, aim - Vec3{0, 9, 9}, align, random.uniform(-2, 2)));
      digest.add(scene);
    }
  });
}

TEST(Digest, RowsAndSwaps) {
  expectDigest(0x8b2470bdd89ff855, 4, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 2);
    const std::vector<std::vector<ObjectId>> olds{{addRandomProp(scene, random, {-3, 3, -3})}};
    drop(scene, olds[0]);
    digest.add(repeat(scene, olds[0], placedAt({2.5, 0, 0.3}), 3));
    const std::vector<std::vector<ObjectId>> news{{addRandomProp(scene, random, {0, 20, 0})}};
    digest.add(swapProps(scene, olds, news).done);
    digest.add(scene);
  });
}

TEST(Digest, Drops) {
  expectDigest(0xd159836653495046, 10, [](Random& random, Digest& digest) {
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
  expectDigest(0x294c0ca0981b1836, 8, [](Random& random, Digest& digest) {
    Scene scene;
    digest.add(separate(scene, addClutteredFloor(scene, random, 4)));
    digest.add(scene);
  });
}

TEST(Digest, Settling) {
  expectDigest(0xc5c96f713eedc2a2, 4, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 0);
    std::vector<ObjectId> ids;
    for (const double y : {2, 5, 8}) ids.push_back(addRandomProp(scene, random, {0, y, 0}));
    digest.add(settle(scene, ids, {random.uniform(0.2, 1), random.chance(0.25)}));
    digest.add(scene);
  });
}

TEST(Digest, SettlingFromOverlaps) {
  expectDigest(0xecde6ca968ed20a3, 3, [](Random& random, Digest& digest) {
    Scene scene;
    digest.add(settle(scene, addClutteredFloor(scene, random, 3)));
    digest.add(scene);
  });
}

TEST(Digest, Strewing) {
  expectDigest(0x2182728180844e79, 3, [](Random& random, Digest& digest) {
    Scene scene;
    const ObjectId ground = scene.add(torus(9, 4, 24));
    const std::vector<Mesh> meshes{randomProp(random), box({0.8, 0.4, 0.6})};
    StrewOptions options;
    options.count = 60;
    options.seed = random.bits();
    options.size_variation = 0.3;
    options.bed = 0.05;
    options.align = 0.7;
    digest.add(strew(scene, meshes, {&ground, 1}, options));
    options.centre = {9, 4, 0};
    options.radius = 4;
    digest.add(strew(scene, meshes, {&ground, 1}, options));
    Dab dab;
    dab.centre = *options.centre;
    dab.radius = 2.5;
    dab.strength = 0.5;
    digest.add(erase(scene, dab).removed);
    dab.strength = 1;
    digest.add(pushAside(scene, dab).moved);
    digest.add(scene);
  });
}

TEST(Digest, Repairs) {
  expectDigest(0x7da5ed265ca01da5, 3, [](Random& random, Digest& digest) {
    Scene scene;
    addClutteredFloor(scene, random, 4);
    AuditOptions options;
    options.fixed = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    const std::vector<Finding> findings = audit(scene, options);
    for (const Finding& finding : findings)
      digest.addAll(finding.id, static_cast<int>(finding.kind), finding.amount);
    digest.add(repair(scene, findings, options).moved);
    digest.add(scene);
  });
}

TEST(Digest, Fills) {
  expectDigest(0x511a97cf9b924dc9, 1, [](Random& random, Digest& digest) {
    Scene scene;
    const ObjectId bowl = scene.add(surface(8, 8, [](double u, double v) {
      const Vec3 place{u - 0.5, 0, v - 0.5};
      return place * 3 + Vec3{0, 4 * lengthSq(place), 0};
    }));
    FillOptions options;
    options.seed = random.bits();
    digest.add(fill(scene, std::vector{box({0.6, 0.3, 0.4})}, {&bowl, 1}, options));
    digest.add(scene);
  });
}

TEST(Digest, Heaps) {
  expectDigest(0xc267364f7f9188b6, 2, [](Random& random, Digest& digest) {
    Scene scene;
    const Mesh closed = box({4, 12, 4});  // which would be a solid, so the bin goes without its top
    std::vector<Corners> open(closed.triangles().begin(), closed.triangles().end());
    open.erase(open.begin() + 2, open.begin() + 4);
    scene.add(Mesh({closed.points().begin(), closed.points().end()}, open), placedAt({0, 6, 0}));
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
                  frame.poses, school.postures(time), spray.droplets, spray.rings, spray.crowns);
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
  expectDigest(0x4df6bc9f3416068c, 2, [](Random& random, Digest& digest) {
    School school(smallSchool(random));
    school.setTarget({{0, 4}, {{5, -2, 0}, {12, -2, 9}}});
    addTake(school, digest);
  });
}

TEST(Digest, SchoolAmongObstacles) {
  expectDigest(0xfb9b2a46ebbb9e52, 2, [](Random& random, Digest& digest) {
    Scene scene;
    scene.add(box({3, 12, 8}), placedAt({16, -3, 0}, randomTurn(random)));
    scene.add(sheet(200, 4), placedAt({0, -5, 0}));
    School school(smallSchool(random), &scene);
    school.setPath(std::vector<Vec3>{{0, -2, 0}, {25, -2, 0}, {25, -2, 20}}, random.chance(0.5));
    addTake(school, digest);
  });
}

TEST(Digest, SchoolUnderDirection) {
  expectDigest(0x73e42edbd2f72ec5, 2, [](Random& random, Digest& digest) {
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

TEST(Digest, SchoolWithNotes) {
  expectDigest(0xf98430024c34177a, 1, [](Random& random, Digest& digest) {
    SchoolSettings large;
    large.count = 5;
    large.length = 2;
    large.start = {-9, -3, 0};
    SchoolSettings settings = smallSchool(random);
    settings.air_speed = 9;
    settings.size_variation = 0.2;
    School school(settings, nullptr, {std::make_shared<School>(large)});
    school.setTarget({{0}, {{6, -3, 0}}});
    const Matrix4 turned = placedAt({-9, -1, 4}, randomTurn(random));
    school.setMovingObstacles(
        std::vector<MovingObstacle>{{box({5, 2, 2}), {{0, 7}, {placedAt({25, -1, 0}), turned}}}});
    const std::vector<double> sea{-60, 0, -60, 0, 1, 90, 60, -1, -60, -60, 1, -60, 0, -1, 90, 60, 0, -60};
    school.setSurface(WaterSurface{{0, 6}, KeyedMesh(2, sea, std::vector<std::int64_t>{0, 1, 2})});
    school.setShapes(
        {{2, 4, 5}, {{ShapeKind::kBall}, {ShapeKind::kVortex}, {ShapeKind::kMesh, torus(5, 2, 12)}}});
    school.setBursts({{1.5}});
    FishOverride hero;
    hero.marks = {{4}, {{9, 1.5, 5}}};
    school.setOverride(3, hero);
    addTake(school, digest);
    for (const Miss& miss : school.misses(0, 6)) digest.add(miss.time);
  });
}

TEST(Digest, LargeShot) {
  expectDigest(0x829c442fa894bf65, 1, [](Random& /*random*/, Digest& digest) {
    ShotDescription description;
    description.settings.count = 1500;
    description.settings.swell_height = 0.3;
    description.swell_angle = 1;
    description.fps = 24;
    description.target = {{0, 48}, {{5, -2, 0}, {12, -2, 9}}};
    description.obstacles = {{torus(6, 2, 60), placedAt({9, -4, 5})}};
    Shot shot;
    shot.update(description);
    const SchoolFrame frame = shot.school()->at(2);
    digest.addAll(frame.positions, frame.orientations, frame.joints);
  });
}

TEST(Digest, ClassicSchool) {
  expectDigest(0x160b7bbc0e8d2bac, 1, [](Random& random, Digest& digest) {
    SchoolSettings settings = smallSchool(random);
    settings.style = SchoolStyle::kClassic;
    School school(settings);
    school.setTarget({{0, 4}, {{5, -2, 0}, {12, -2, 9}}});
    addTake(school, digest);
  });
}

TEST(Digest, FishLooks) {
  expectDigest(0xd539c054c9a6cd83, 1, [](Random& random, Digest& digest) {
    School school(smallSchool(random));
    const FishBody& body = flyingFish().body;
    const PoseSet poses(200, body);
    const std::vector<Posture> postures = school.postures(3);
    digest.addAll(school.randoms(), poses.postures(), poses.nearest(postures), body.shape(postures[0]));
    for (const SprayShapes* shapes : {&ringShapes(), &crownShapes()})
      digest.add(shapes->meshes[3].mesh.points());
  });
}

TEST(Digest, FishBodies) {
  expectDigest(0xcf837db074903cf4, 1, [](Random& /*random*/, Digest& digest) {
    for (const Mesh& mesh : {fishMesh(), coneMesh()}) {
      const FishBody body(mesh, {1, 0, 0}, {0, 1, 0});
      for (int pose = 0; pose < FishBody::kPoses; ++pose) digest.add(body.bend(FishBody::pose(pose)));
    }
  });
}

}  // namespace
}  // namespace jostle::testing
