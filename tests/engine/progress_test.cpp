// A call may be cancelled at any safepoint. It has then changed nothing, and can be made again.
#include "base/progress.h"

#include <gtest/gtest.h>

#include <thread>

#include "base/executor.h"
#include "interrupter.h"
#include "jostle/audit.h"
#include "jostle/drag.h"
#include "jostle/query.h"
#include "jostle/school.h"
#include "jostle/strewing.h"
#include "shapes.h"

namespace jostle::testing {
namespace {

/// Abandons the call ever later, each time on a new subject, until it comes to its end. What `look` sees must
/// then be as before, and after a second call as though nothing had happened.
template <class Make, class Call, class Look>
void cancelThroughout(const Make& make, const Call& call, const Look& look, int growth) {
  const auto before = look(*make());
  const auto whole = make();
  call(*whole);
  const auto after = look(*whole);
  for (int allowed = 0;; allowed = allowed * growth + 1) {
    SCOPED_TRACE("safepoint " + std::to_string(allowed));
    const auto subject = make();
    if (Interrupter::attempt(allowed, [&] { call(*subject); })) {
      EXPECT_GT(allowed, 0);
      return;
    }
    EXPECT_TRUE(look(*subject) == before);
    call(*subject);
    EXPECT_TRUE(look(*subject) == after);
  }
}

/// A floor, a ring to fill, two props that cross in the air, and a box with another on it.
std::unique_ptr<Scene> untidyScene() {
  auto scene = std::make_unique<Scene>(Vec3{0, 1, 0}, false, 1);
  scene->add(sheet(20, 40));
  scene->add(torus(1, 0.4, 10), placedAt({5, 0.4, 0}));
  scene->add(torus(0.5, 0.2, 8), placedAt({0, 1, 0}));
  scene->add(box(), placedAt({0.3, 1.3, 0}));
  scene->addMany(box(), std::array{placedAt({-4, 0.5, 0}), placedAt({-4, 1.5, 0})});
  return scene;
}

TEST(Cancelling, LeavesASceneAsItWas) {
  using Ids = std::vector<ObjectId>;
  const auto props = [] { return std::vector{box({0.7, 0.5, 0.6})}; };
  ScatterOptions few;
  few.count = 3;
  few.centre = {0, 3, 4};
  StrewOptions some;
  some.count = 10;
  const std::vector<std::pair<const char*, std::function<void(Scene&)>>> calls{
      {"addMany",
       [](Scene& scene) {
         scene.addMany(box(), std::vector(9000, placedAt({0, 50, 0})));
       }},
      {"drop",
       [](Scene& scene) {
         drop(scene, Ids{2, 3}, true);
       }},
      {"separate",
       [](Scene& scene) {
         separate(scene, Ids{2, 3});
       }},
      {"settle",
       [](Scene& scene) {
         settle(scene, Ids{2, 3});
       }},
      {"scatter", [&](Scene& scene) { scatter(scene, props(), few); }},
      {"fill",
       [&](Scene& scene) {
         fill(scene, props(), Ids{0, 1});
       }},
      {"strew", [&](Scene& scene) { strew(scene, props(), Ids{0}, some); }},
      {"repair", [](Scene& scene) { repair(scene, audit(scene)); }},
      {"placeOn", [](Scene& scene) { placeOn(scene, Ids{2}, Ids{5}); }},
  };
  for (const auto& [name, call] : calls) {
    SCOPED_TRACE(name);
    cancelThroughout(
        untidyScene, call, [](const Scene& scene) { return scene.stored().matrices; }, 6);
  }
}

TEST(Cancelling, LeavesASchoolWithTheSameTake) {
  const auto make = [] {
    SchoolSettings settings;
    settings.count = 30;
    settings.leap_rate = 1;
    settings.threads = 1;
    const auto leader = std::make_shared<School>(settings);
    settings.start = Vec3{-8, -2, 0};
    Scene rocks;
    rocks.add(box({1, 9, 6}), placedAt({-1, -2, 0}));
    auto school = std::make_unique<School>(settings, &rocks, std::vector{leader});
    school->setTarget({{0}, {{9, -2, 0}}});
    school->setBursts({{1}});
    return school;
  };
  const auto direct = [](School& school) { school.setShapes({{0.5}, {{ShapeKind::kMesh, box({8, 3, 8})}}}); };
  const auto look = [](School& school) { return school.at(1.5).positions; };
  cancelThroughout(make, look, look, 4);
  cancelThroughout(make, direct, look, 100);
}

TEST(Cancelling, StopsWorkersThatTheCallerIsWaitingFor) {
  Executor executor(3);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> working = 0;
  const auto endless = [&](std::size_t) {
    if (std::this_thread::get_id() == caller) {
      while (working < 2) std::this_thread::yield();
      return;
    }
    for (++working;; std::this_thread::yield()) safepoint();
  };
  std::vector<double> shares;
  const Progress listener = [&](double share) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    shares.push_back(share);
    return shares.size() < 4;
  };
  const auto work = [&](const Progress& progress) {
    report(progress, 0.5);
    report(progress, 0.25);
    executor.forEach(3, endless);
  };
  EXPECT_THROW(withProgress(listener, work), Cancelled);
  EXPECT_EQ(shares, std::vector(4, 0.5));
}

TEST(Cancelling, EndsAWaitForAnotherThreadsCall) {
  const auto scene = untidyScene();
  const auto meanwhile = [&](double /*share*/) {
    std::thread([&] {
      EXPECT_THROW(cast(*scene, {0, 9, 0}, {0, -1, 0}, {}, [](double) { return false; }), Cancelled);
    }).join();
    return false;
  };
  EXPECT_THROW(overlaps(*scene, {}, meanwhile), Cancelled);
}

}  // namespace
}  // namespace jostle::testing
