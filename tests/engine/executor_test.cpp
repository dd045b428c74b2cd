// Nested parallel loops share one set of threads, and a scene keeps to its limit.
#include "base/executor.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <unordered_set>

#include "jostle/drag.h"
#include "jostle/dressing.h"
#include "jostle/preview.h"
#include "jostle/query.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

TEST(Executor, RunsEachNestedJobOnceOnItsOwnThreads) {
  for (const int threads : {1, 2, 5}) {
    Executor executor(threads);
    std::mutex guard;
    std::unordered_set<std::thread::id> seen;
    std::vector<int> calls(std::size_t{12} * 30);
    executor.forEach(12, [&](std::size_t outer) {
      parallelFor(30, [&](std::size_t inner) {
        ++calls[outer * 30 + inner];
        const std::lock_guard guarded(guard);
        seen.insert(std::this_thread::get_id());
      });
    });
    EXPECT_EQ(calls, std::vector<int>(calls.size(), 1));
    EXPECT_LE(seen.size(), static_cast<std::size_t>(threads));
  }
}

TEST(Executor, RethrowsFromANestedJobAndGoesOnWorking) {
  Executor executor(3);
  const auto failing = [](std::size_t outer) {
    parallelFor(8, [&](std::size_t inner) {
      if (outer == 2 && inner == 5) throw Cancelled();
    });
  };
  EXPECT_THROW(executor.forEach(4, failing), Cancelled);
  std::atomic<int> calls = 0;
  executor.forEach(50, [&](std::size_t) { ++calls; });
  EXPECT_EQ(calls, 50);
}

#ifdef __linux__
std::ptrdiff_t liveThreads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// Returns how many more threads there are after a large tree has been built for `call`. A call's workers
/// live until it ends, so they are counted when it asks for a mesh that lies beyond the large one.
std::ptrdiff_t workersDuring(int threads, const std::function<void(Scene&, ObjectId)>& call) {
  const std::ptrdiff_t before = liveThreads();
  std::ptrdiff_t during = -1;
  Scene scene({0, 1, 0}, false, threads);
  scene.add(torus(4, 1, 100));
  scene.add(Mesh::onDemand({-9, -5, -9}, {9, -5, 9}, [&] {
    during = liveThreads();
    return Mesh({{-9, -5, -9}, {0, -5, 9}, {9, -5, -9}}, {{0, 1, 2}});
  }));
  call(scene, scene.add(box(), placedAt({0, 5, 0})));
  return during - before;
}

TEST(Executor, ASceneKeepsToItsThreadsWhileItBuildsTrees) {
  const std::vector<std::function<void(Scene&, ObjectId)>> calls{
      [](Scene& scene, ObjectId id) {
        Drag(scene, {&id, 1}).move({0, -20, 0});
      },
      [](Scene& scene, ObjectId id) {
        drop(scene, {&id, 1});
      },
      [](Scene& scene, ObjectId id) {
        settle(scene, {&id, 1});
      },
      [](Scene& scene, ObjectId id) {
        cast(scene, {0, 9, 0}, {0, -1, 0}, {&id, 1});
      }};
  for (const auto& call : calls) {
    // A thread that has been joined may be listed for a moment longer, so these are bounds.
    EXPECT_LE(workersDuring(1, call), 0);
  }
  EXPECT_GT(workersDuring(3, calls[0]), 0);
}
#endif

TEST(Executor, TheNumberOfThreadsChangesNoOverlapAndNoPicture) {
  const auto resultsOn = [](int threads) {
    Random random(1);
    Scene scene({0, 1, 0}, false, threads);
    scene.add(sheet(6, 70));
    for (int k = 0; k < 6; ++k) scene.add(box(), placedAt(random.inBall(1.5)));
    PreviewSettings settings;
    settings.width = settings.height = 16;
    const auto pairs = overlaps(scene);
    return std::pair(pairs, renderPreview(scene, settings));
  };
  const auto alone = resultsOn(1);
  EXPECT_FALSE(alone.first.empty());
  EXPECT_EQ(alone, resultsOn(4));
}

}  // namespace
}  // namespace jostle::testing
