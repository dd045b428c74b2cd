// Schools through the public interface, and the few private parts that it cannot reach.
#include "jostle/school.h"

#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "base/safepoint.h"
#include "school/input/settings.h"
#include "school/simulator.h"
#include "school/state/keys.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

/// Returns one mesh that has a sliver for each fish's spine.
Mesh spinesOf(const SchoolFrame& frame) {
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  for (std::uint32_t k = 0; k < frame.positions.size(); ++k) {
    for (const Vec3 corner : {Vec3{0.4, 0, 0}, Vec3{-0.4, 0, 0}, Vec3{0, 1e-3, 0}}) {
      points.push_back(frame.positions[k] + frame.orientations[k] * corner * frame.lengths[k]);
    }
    triangles.push_back({3 * k, 3 * k + 1, 3 * k + 2});
  }
  return {points, triangles};
}

TEST(School, KeepsClearOfRandomObstacles) {
  for (int seed = 0; seed < seeds(3); ++seed) {
    Random random(11, seed);
    Scene scene;
    Oracle oracle;
    for (int k = 0; k < 12; ++k) {
      const Mesh prop = k == 0 ? box({8, 4, 8}) : randomProp(random);
      const Matrix4 matrix =
          placedAt(k == 0 ? Vec3{} : random.inBall(9), (k == 0 ? Mat3{} : randomLinear(random)) * 3);
      scene.add(prop, matrix);
      oracle.addObstacle(prop, matrix);
    }
    SchoolSettings settings;
    settings.count = 50;
    settings.seed = seed;
    settings.leap_rate = 0.5;
    settings.swell_height = seed % 2 * 0.3;
    School school(settings, &scene);
    school.setTarget({{0, 6}, {random.inBall(20), random.inBall(20)}});
    double travelled = 0;
    for (int step = 0; step < 100; ++step) {
      const SchoolFrame frame = school.at(step * 0.07);
      oracle.setMover(spinesOf(frame), kIdentity);
      ASSERT_GT(oracle.distance(), 0.098) << "seed " << seed << ", step " << step;
      for (const Vec3 velocity : frame.velocities) travelled += length(velocity) * 0.07 / 50;
    }
    EXPECT_GT(travelled, 10) << "seed " << seed;
  }
}

TEST(School, GivesTheSameBitsOnAnyNumberOfThreads) {
  for (const SchoolStyle style : {SchoolStyle::kNatural, SchoolStyle::kClassic}) {
    const auto play = [&](int threads) {
      SchoolSettings settings;
      settings.count = 2500;
      settings.style = style;
      settings.threads = threads;
      School school(settings);
      school.feed(0, {9, -2, 0});
      EXPECT_FALSE(school.spray(2).droplets.empty());
      return school.at(2.3).positions;
    };
    EXPECT_EQ(play(1), play(5));
  }
}

#ifdef __linux__
/// Returns the most extra threads that are seen while a school is made and swims up to a large obstacle at
/// `distance`. The obstacle's tree is built when a fish first comes near it.
std::ptrdiff_t schoolWorkers(int threads, std::int64_t count, double distance) {
  const auto listed = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  Scene scene;
  scene.add(torus(4, 1, 100), placedAt({distance, -3, 0}));
  SchoolSettings settings;
  settings.count = count;
  settings.threads = threads;

  // A watcher sees threads that come and go within a call, and the progress callback never misses the rest.
  std::atomic<bool> done = false;
  std::ptrdiff_t watched = 0;
  std::ptrdiff_t reported = 0;
  std::thread watcher([&] {
    for (; !done; std::this_thread::sleep_for(std::chrono::microseconds(200)))
      watched = std::max(watched, listed());
  });
  const std::ptrdiff_t before = listed();
  School school(settings, &scene);
  school.at(3, [&](double) {
    reported = std::max(reported, listed());
    return true;
  });
  done = true;
  watcher.join();
  return std::max(watched, reported) - before;
}

TEST(School, KeepsToItsThreadsBesideALargeObstacle) {
  // At a distance of 3 the tree is built while the school is made, and at 18 during a tick.
  for (const double distance : {3, 18}) {
    EXPECT_LE(schoolWorkers(1, 20, distance), 0) << distance;
    EXPECT_LE(schoolWorkers(1, 300, distance), 0) << distance;
  }
  // A thread that has been joined may be listed for a moment longer, so these are bounds.
  const std::ptrdiff_t of_large = schoolWorkers(4, 300, 3);
  EXPECT_GT(of_large, 0);
  EXPECT_LE(of_large, 3);
  EXPECT_GT(schoolWorkers(8, 20, 18), 0) << "a small school still builds a large tree on several threads";
}
#endif

TEST(School, RefusesACallFromItsOwnProgressCallback) {
  School school({});
  const auto callBack = [&](double) { return school.cachedBytes() >= 0; };
  EXPECT_THROW(school.at(1, callBack), InputError);
  EXPECT_EQ(school.at(1).positions, School({}).at(1).positions);
}

TEST(School, IsUnchangedByWorkThatIsAbandonedAtASafepoint) {
  class Impatient final : public Supervisor {
   public:
    explicit Impatient(int patience) : patience_(patience) {}
    void atSafepoint() override {
      if (--patience_ < 0) throw Cancelled();
    }

   private:
    int patience_;
  };
  Scene scene;
  scene.add(box({1, 30, 24}), placedAt({16, 0, 0}));
  for (const std::int64_t count : {30, 260}) {
    SchoolSettings settings;
    settings.count = count;
    settings.threads = 2;
    School abandoned(settings, &scene);
    School undisturbed(settings, &scene);
    for (School* school : {&abandoned, &undisturbed}) {
      school->setTarget({{0}, {{30, -2, 0}}});
      if (count < 100) school->setBursts({{1.5}});
    }
    int patience = 1;
    for (std::optional<SchoolFrame> frame; !frame; patience += 1 + patience / 4) {
      Impatient supervisor(patience);
      const Supervisor::Scope scope(&supervisor);
      try {
        frame = abandoned.at(2);
      } catch (const Cancelled&) {
        continue;
      }
    }
    EXPECT_GT(patience, 20);
    EXPECT_EQ(abandoned.at(2).positions, undisturbed.at(2).positions);
  }
}

TEST(School, GivesTheSameBitsOnEveryInstructionSet) {
  SchoolSettings settings;
  settings.count = 150;
  settings.spacing = 0.6;
  settings.leap_rate = 0.5;
  school::Config config = school::checkedConfig(settings);
  config.target = {{0}, {{3, -2, 0}}};
  const auto play = [&](const school::CapsuleCcd& ccd) {
    school::Workers workers(config.count, 1);
    school::Simulator simulator(config, workers, ccd);
    std::array<school::Tick, 2> ticks;
    simulator.first(ticks[0]);
    for (int k = 0; k < 30; ++k) simulator.next(ticks[k % 2], ticks[1 - k % 2]);
    std::vector<Vec3> positions;
    for (const school::Fish& fish : ticks[0].fish)
      positions.push_back(ticks[0].trajectoryOf(fish)[0].position);
    return positions;
  };
  const std::vector<Vec3> portable = play(school::supportedCapsuleCcd().back());
  ASSERT_EQ(portable.size(), 150U);
  for (const school::CapsuleCcd& ccd : school::supportedCapsuleCcd()) EXPECT_EQ(play(ccd), portable);
}

// A host works out its locators with its own system's trigonometry.
TEST(School, HardlyFeelsTheLastBitOfItsInput) {
  for (int seed = 0; seed < seeds(4); ++seed) {
    const Vec3 target = Random(seed).direction() * 30;
    const auto play = [&](Vec3 place) {
      SchoolSettings settings;
      settings.count = 60;
      School school(settings);
      school.setTarget({{0}, {place}});
      return school.at(3).positions;
    };
    const std::vector<Vec3> here = play(target);
    const std::vector<Vec3> there = play({std::nextafter(target.x, 99), target.y, target.z});
    for (std::size_t k = 0; k < here.size(); ++k)
      ASSERT_LT(length(here[k] - there[k]), 1e-4) << "seed " << seed;
  }
}

TEST(School, FillsOnlyArraysOfItsOwnSize) {
  School school({});
  SchoolFrame frame = school.at(0);
  SchoolArrays arrays{frame.positions, frame.velocities, frame.orientations,
                      frame.lengths,   frame.joints,     frame.poses};
  school.fill(1, arrays);
  EXPECT_EQ(frame.positions, school.at(1).positions);
  arrays.joints = arrays.joints.first(199);
  EXPECT_THROW(school.fill(1, arrays), InputError);
}

TEST(Keys, AreTheSameUntilTheTimeThatIsClaimed) {
  Random random(12);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto randomKeys = [&] {
      Keys<double> keys;
      for (int time = random.below(2); time < 5; time += 1 + random.below(3)) {
        keys.times.push_back(time);
        keys.values.push_back(random.below(2));
      }
      return keys;
    };
    const Keys<double> a = randomKeys();
    const Keys<double> b = randomKeys();
    for (int quarter = -4; quarter < 28 && quarter / 4.0 <= school::sameUntil(a, b); ++quarter) {
      ASSERT_EQ(valueAt(a, quarter / 4.0), valueAt(b, quarter / 4.0)) << "trial " << trial;
    }
  }
}

}  // namespace
}  // namespace jostle::testing
