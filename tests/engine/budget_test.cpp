// Paused solves, pushing and recordings, here so that the sanitizers see them.
#include <gtest/gtest.h>

#include <thread>

#include "jostle/replay.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

/// A ring, and a row of boxes for it to push against a wall.
struct Row {
  Row() {
    scene.add(sheet(20, 4));
    scene.add(box({1, 4, 4}), placedAt({6, 2, 0}));
    ids = {scene.add(torus(0.5, 0.2, 8), placedAt({0, 0.5, 0}))};
    for (const double x : {2, 3}) options.push.push_back(scene.add(box(), placedAt({x, 0.5, 0})));
    options.record = true;
  }

  Scene scene;
  std::vector<ObjectId> ids;
  GrabOptions options;
};

TEST(Budget, APausedSolveEndsWhereAWholeOneDoes) {
  Row whole;
  Drag(whole.scene, whole.ids, whole.options).move({9, -1, 0});
  Row paused;
  paused.options.time_budget = 1e-12;
  Drag drag(paused.scene, paused.ids, paused.options);
  int calls = 1;
  while (drag.move({9, -1, 0}).status == Status::kUnfinished) ++calls;
  EXPECT_GT(calls, 20);
  for (const ObjectId id : whole.scene.ids()) EXPECT_EQ(paused.scene.matrix(id), whole.scene.matrix(id));
}

TEST(Budget, ACancelAtAnyPauseRestoresEverything) {
  const Row untouched;
  Row row;
  row.options.time_budget = 1e-12;
  for (int calls = 1; calls < 60; ++calls) {
    Drag drag(row.scene, row.ids, row.options);
    for (int k = 0; k < calls; ++k) drag.move({9, -1, 0});
    drag.cancel();
    for (const ObjectId id : row.scene.ids()) ASSERT_EQ(row.scene.matrix(id), untouched.scene.matrix(id));
  }
}

TEST(Budget, TwoThreadsTakeTurnsAtOneSolve) {
  Row row;
  row.options.time_budget = 1e-12;
  Drag drag(row.scene, row.ids, row.options);
  const auto play = [&] {
    while (drag.move({9, -1, 0}).status == Status::kUnfinished) {
    }
  };
  std::thread other(play);
  play();
  other.join();
  EXPECT_NEAR(row.scene.matrix(row.options.push[1])[0][3], 5, 1e-3);
  EXPECT_FALSE(replay(drag.recording()).first_difference);
}

/// Bedded rings, which take many budgets to survey. The floor takes more than one to load.
struct Bed : Row {
  Bed() {
    const auto slow_floor = [] {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      return sheet(20, 4);
    };
    scene.remove(0);
    scene.add(Mesh::onDemand({-10, 0, -10}, {10, 0, 10}, slow_floor));
    for (const double z : {-4, 4}) ids.push_back(scene.add(scene.mesh(ids[0]), placedAt({0, 0.1, z})));
    options.carry = true;
    options.time_budget = 1e-4;
  }
};

TEST(Budget, AStepThatIsPausedEndsWhereAWholeOneDoes) {
  Bed whole;
  whole.options.time_budget = 0;
  Drag(whole.scene, whole.ids, whole.options).move({9, -1, 0});
  Bed paused;
  Drag drag(paused.scene, paused.ids, paused.options);
  const auto play = [&] {
    while (drag.move({9, -1, 0}).status == Status::kUnfinished) {
    }
  };
  std::thread other(play);
  play();
  other.join();
  for (const ObjectId id : whole.scene.ids()) EXPECT_EQ(paused.scene.matrix(id), whole.scene.matrix(id));
  EXPECT_FALSE(replay(drag.recording()).first_difference);
}

TEST(Budget, ACancelWithinAnyStepRestoresEverything) {
  const Bed untouched;
  for (int calls = 0; calls < 200; calls += 1 + calls / 4) {
    Bed bed;
    Drag drag(bed.scene, bed.ids, bed.options);
    for (int k = 0; k < calls; ++k) drag.move({9, -1, 0});
    drag.cancel();
    for (const ObjectId id : bed.scene.ids()) ASSERT_EQ(bed.scene.matrix(id), untouched.scene.matrix(id));
  }
}

TEST(Replay, RefusesEveryTruncation) {
  Row row;
  Drag drag(row.scene, row.ids, row.options);
  drag.move({0, -1, 0});
  const std::vector<std::uint8_t> bytes = drag.recording();
  EXPECT_EQ(replay(bytes).events.size(), 1U);
  for (std::size_t size = 0; size < bytes.size(); size += size < 300 ? 1 : 7) {
    const std::vector<std::uint8_t> cut(bytes.data(), bytes.data() + size);
    EXPECT_THROW(replay(cut), InputError) << size;
  }
}

}  // namespace
}  // namespace jostle::testing
