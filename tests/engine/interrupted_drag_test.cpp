// Events that are cut short at a safepoint, as Ctrl-C does, and drags that end in the middle of a step.
#include <gtest/gtest.h>

#include <thread>

#include "interrupter.h"
#include "jostle/drag.h"
#include "jostle/dressing.h"
#include "jostle/seating.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

/// A blade, and enough boxes before it to be ploughed.
struct PloughedYard {
  static constexpr Vec3 kWay{3, 0, 0};

  PloughedYard() {
    scene.add(sheet(40));
    ids = {scene.add(box({1, 1, 4}), placedAt({0, 0.5, 0}))};
    const Mesh crate = box({0.5, 0.5, 0.5});
    for (int row = 0; row < 20; ++row) {
      for (const double z : {-0.3, 0.3})
        options.push.push_back(scene.add(crate, placedAt({1 + 0.52 * row, 0.25, z + 0.05 * (row % 3)})));
    }
  }

  [[nodiscard]] std::vector<Matrix4> matrices() const { return scene.stored().matrices; }

  Scene scene{{0, 1, 0}, false, 1};
  std::vector<ObjectId> ids;
  GrabOptions options;
};

/// Returns the next count of safepoints to stop at. They are spread over a whole event in a few dozen tries.
int laterSafepoint(int count) { return count + 1 + count / 3; }

TEST(InterruptedDrag, APushLeavesNoTraceInLaterEvents) {
  for (int count = 0;; count = laterSafepoint(count)) {
    SCOPED_TRACE(count);
    PloughedYard yard;
    const std::vector<Matrix4> start = yard.matrices();
    Drag drag(yard.scene, yard.ids, yard.options);
    if (Interrupter::attempt(count, [&] { drag.move(PloughedYard::kWay); })) {
      EXPECT_GT(count, 500);
      break;
    }
    ASSERT_EQ(yard.matrices(), start);
    drag.move({}, count % 2 == 0);
    ASSERT_EQ(yard.matrices(), start);
  }
}

TEST(InterruptedDrag, APushGoesOnWithNothingCrossing) {
  for (int count = 40;; count *= 2) {
    SCOPED_TRACE(count);
    PloughedYard yard;
    Drag drag(yard.scene, yard.ids, yard.options);
    drag.move(PloughedYard::kWay / 3);
    if (Interrupter::attempt(count, [&] { drag.move(PloughedYard::kWay); })) break;
    EXPECT_EQ(drag.move(PloughedYard::kWay).status, Status::kReached);
    drag.finish();
    EXPECT_TRUE(overlaps(yard.scene).empty());
  }
}

TEST(InterruptedDrag, CancellingAPausedPushRestoresEveryBit) {
  for (int calls = 1;; calls *= 2) {
    PloughedYard yard;
    const std::vector<Matrix4> start = yard.matrices();
    yard.options.time_budget = 1e-4;
    Drag drag(yard.scene, yard.ids, yard.options);
    Status status = Status::kUnfinished;
    for (int k = 0; k < calls; ++k) status = drag.move(PloughedYard::kWay).status;
    drag.cancel();
    ASSERT_EQ(yard.matrices(), start);
    ASSERT_TRUE(overlaps(yard.scene).empty());
    if (status != Status::kUnfinished) break;
  }
}

TEST(InterruptedDrag, ADuplicateStillCollidesOnceItHasLeftItsTwin) {
  for (int count = 0;; count = laterSafepoint(count)) {
    SCOPED_TRACE(count);
    Scene scene;
    const Mesh crate = box();
    scene.add(crate);
    scene.add(sheet(10), placedAt({0, -0.5, 0}));
    const std::vector<ObjectId> copy{scene.add(crate)};
    Drag drag(scene, copy);
    if (Interrupter::attempt(count, [&] { drag.move({3, 0, 0}); })) break;
    EXPECT_EQ(drag.move({3, 0, 0}).status, Status::kReached);
    EXPECT_EQ(drag.move({}).status, Status::kBlocked);
  }
}

/// A garbage collector may do this from any listener.
TEST(InterruptedDrag, ADragMayBeDestroyedWhileAnotherCallFinishesItsStep) {
  class Collector final : public Supervisor {
   public:
    std::optional<Drag> drag;
    void atSafepoint() override { drag.reset(); }
  } collector;
  Scene scene;
  const std::vector<ObjectId> ids{scene.add(box())};
  // Each of these takes longer to load than the job runs without a safepoint of its caller's.
  for (const double z : {-0.3, 0.0, 0.3}) {
    const Mesh slow = Mesh::onDemand({-0.1, -0.1, -0.1}, {0.1, 0.1, 0.1}, [] {
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
      return box({0.2, 0.2, 0.2});
    });
    scene.add(slow, placedAt({0.6, 0, z}));
  }
  GrabOptions options;
  options.time_budget = 1e-3;
  collector.drag.emplace(scene, ids, options);
  ASSERT_EQ(collector.drag->move({-1, 0, 0}).status, Status::kUnfinished);
  const Supervisor::Scope scope(&collector);
  EXPECT_TRUE(restingOn(scene, ids).empty());
  EXPECT_FALSE(collector.drag);
  EXPECT_NO_THROW(scene.remove(ids[0]));
}

}  // namespace
}  // namespace jostle::testing
