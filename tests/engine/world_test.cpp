// The objects of a world and their broad phase, through long lives of edits.
#include "scene/world.h"

#include <gtest/gtest.h>

#include <map>

#include "interrupter.h"
#include "jostle/scene.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

TEST(World, FollowsEditsLikeAPlainListWhereverARefreshIsAbandoned) {
  Random random(5);
  const Mesh cube = box();
  World world({0, 1, 0});
  std::map<ObjectId, Vec3> places;
  const auto add = [&] {
    const Vec3 place = random.chance(0.2) ? Vec3{} : random.inBall(20);
    places[world.add(cube, {{}, place})] = place;
  };
  const auto edit = [&](double removing) {
    for (auto next = places.begin(); next != places.end();) {
      const auto entry = next++;
      auto& [id, place] = *entry;
      if (random.chance(removing)) {
        world.remove(id);
        places.erase(entry);
      } else if (random.chance(0.05)) {
        place += random.inBall(random.chance(0.5) ? 0.3 : 9);
        random.chance(0.5) ? world.place(id, {{}, place}) : world.placeLater(id, {{}, place});
      }
    }
  };
  for (int round = 0; round < 16; ++round) {
    for (int k = random.below(3000); k > 0; --k) add();
    if (round % 3 == 0) {
      const ObjectId limit = world.idLimit();
      for (int k = 0; k < 500; ++k) add();
      Interrupter::attempt(random.below(30), [&] { world.refresh(); });
      edit(0.01);
      world.truncate(limit);
      places.erase(places.lower_bound(limit), places.end());
    }
    while (!Interrupter::attempt(random.below(8), [&] { world.refresh(); })) edit(0.001);

    Aabb all;
    for (const auto& [id, place] : places) all = merged(all, grown({place, place}, 0.5));
    ASSERT_TRUE(world.broadPhase().bounds().low == all.low && world.broadPhase().bounds().high == all.high);
    ASSERT_EQ(world.objectsIn(all), world.ids());
    for (int trial = 0; trial < 10; ++trial) {
      const Vec3 centre = random.inBall(20);
      const Aabb query = grown({centre, centre}, 4);
      std::vector<ObjectId> expected;
      for (const auto& [id, place] : places) {
        if (intersect(grown({place, place}, 0.5), query)) expected.push_back(id);
      }
      ASSERT_EQ(world.objectsIn(query), expected);
    }
    edit(round % 5 == 4 ? 0.8 : 0.02);
    world.compact();
    for (ObjectId id = -1; id <= world.idLimit(); ++id) ASSERT_EQ(world.contains(id), places.contains(id));
  }
}

TEST(World, IndexesAPileAndARowToALogarithmicHeight) {
  const Mesh cube = box();
  for (const double spacing : {0.0, 1.0}) {
    World world({0, 1, 0});
    for (int k = 0; k < 1 << 14; ++k) world.add(cube, {{}, {k * spacing, 0, 0}});
    EXPECT_GT(Interrupter::untilDone([&] { world.refresh(); }), 4);
    EXPECT_LE(world.broadPhase().height(), 16);
  }
}

TEST(World, KeepsSlotsInProportionToWhatIsAlive) {
  const Mesh cube = box();
  World world({0, 1, 0});
  for (int k = 0; k < 50'000; ++k) {
    const ObjectId id = world.add(cube, {{}, {1.0 * k, 0, 0}});
    if (k % 100 != 0) world.remove(id);
    world.compact();
    ASSERT_LE(world.slotCount(), 1100U);
  }
  EXPECT_EQ(world.instance(31'400).matrix.translation.x, 31'400);
  EXPECT_EQ(world.idLimit(), 50'000);
}

}  // namespace
}  // namespace jostle::testing
