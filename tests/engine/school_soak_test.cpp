// Schools with random settings, direction and obstacles, judged by the oracle and by plain arithmetic.
// JOSTLE_EFFORT multiplies the number of schools, and JOSTLE_FIRST_SEED says where to begin.
#include <gtest/gtest.h>

#include <chrono>
#include <future>
#include <iostream>
#include <map>

#include "jostle/school.h"
#include "shapes.h"
#include "support/oracle.h"

namespace jostle::testing {
namespace {

constexpr int kSchoolSamples = 120;
/// Far beyond what any of these schools needs, under sanitizers too.
constexpr std::chrono::seconds kSchoolHang{240};

/// Everything is drawn, and judged, for a length of 1 with Y up. The school itself gets it in its own world.
class SchoolTrial {
 public:
  explicit SchoolTrial(int seed) : seed_(seed) {}

  /// False if the settings were refused.
  bool run() {
    std::unique_ptr<School> school;
    try {
      school = make(1);
      school->at(settings_.start_time);
    } catch (const InputError&) {
      return false;
    }
    judging_ = false;
    SchoolFrame last;
    double time = 0;
    for (int sample = 0; sample < kSchoolSamples && !::testing::Test::HasFailure(); ++sample) {
      SCOPED_TRACE("seed " + std::to_string(seed_) + ", sample " + std::to_string(sample));
      time = settings_.start_time + sample * step_;
      const SchoolFrame frame = inward(school->at(time));
      judgeBodies(frame);
      if (obstacles_) judgeObstacles(frame, sample == 0 ? frame : last);
      last = frame;
    }
    SCOPED_TRACE("seed " + std::to_string(seed_));
    judgeSplashes(*school, time, last);
    EXPECT_EQ(make(3)->at(time).positions, school->at(time).positions);
    return true;
  }

 private:
  /// Mostly the first range, and sometimes anywhere in the second.
  double pick(double low, double high, double least, double most) {
    if (!random_.chance(wildness_)) return random_.uniform(low, high);
    const double share = std::clamp(random_.uniform(-0.2, 1.2), 0.0, 1.0);
    return least + (most - least) * share * share * share;
  }
  [[nodiscard]] Vec3 outward(Vec3 point) const { return origin_ + turn_ * point * unit_; }
  [[nodiscard]] Vec3 inward(Vec3 point) const { return conjugate(turn_) * (point - origin_) / unit_; }
  [[nodiscard]] SchoolFrame inward(SchoolFrame frame) const {
    for (Vec3& position : frame.positions) position = inward(position);
    for (Vec3& velocity : frame.velocities) velocity = conjugate(turn_) * velocity / unit_;
    for (Quat& orientation : frame.orientations) orientation = conjugate(turn_) * orientation;
    for (double& size : frame.lengths) size /= unit_;
    return frame;
  }

  template <class Value, class Draw>
  Keys<Value> keys(const Draw& draw) {
    Keys<Value> result;
    double time = settings_.start_time - 1;
    for (int count = 1 + random_.below(5); count > 0; --count) {
      result.times.push_back(time += random_.chance(0.3) ? 0.01 : random_.uniform(0.5, 4));
      result.values.push_back(draw());
    }
    return result;
  }
  Vec3 somewhere() { return outward(random_.inBall(pick(1, 30, 0, 1e7))); }
  Keys<Vec3> wandering() {
    return keys<Vec3>([&] { return somewhere(); });
  }
  double speed() { return pick(1, 14, 0, 200) * unit_; }
  double height() { return pick(0.2, 4, 0, 40) * unit_; }

  void drawSettings() {
    SchoolSettings& s = settings_;
    s.seed = seed_;
    s.count = random_.chance(0.1) && wildness_ < 0.1 ? 300 : 1 + random_.below(70);
    s.length = unit_;
    s.up = turn_ * Vec3{0, 1, 0};
    s.water_level = dot(origin_, s.up);
    s.start = outward({0, -pick(1, 3, -2, 30), 0});
    s.start_time = random_.chance(0.7) ? 0 : random_.uniform(-1e4, 1e4);
    s.gravity = pick(5, 40, 0.3, 9000) * unit_;
    s.width = (width_ = pick(0.1, 0.4, 0.011, 0.999)) * unit_;
    s.speed = speed();
    s.height = height();
    s.spacing = pick(0.31, 1.5, 0.31, 100) * unit_;
    s.depth = pick(0.5, 3, 0.31, 100) * unit_;
    s.leap_rate = pick(0.1, 0.6, 0, 10);
    s.twist = random_.uniform(0, 3);
    s.glide = random_.chance(0.7) ? 0 : pick(0, 2, 0, 30);
    s.variation = pick(0, 0.3, 0, 0.9);
    s.turn_rate = pick(1, 8, 0.05, 30);
    s.cohesion = random_.uniform(0, 4);
    s.alignment = random_.uniform(0, 4);
    s.swell_height = random_.chance(0.6) ? 0 : pick(0, 0.6, 0, 19) * unit_;
    s.swell_length = pick(5, 30, 1.01, 1000) * unit_;
    s.cache_bytes = random_.chance(0.5) ? 0 : 1 << 20;
    step_ = random_.uniform(0.02, 0.12);
  }

  void drawObstacles(Scene& scene) {
    const auto add = [&](const Mesh& mesh, const Mat3& linear, Vec3 place) {
      scene.add(mesh, placedAt(outward(place), toMat3(turn_) * linear * unit_));
      if (judging_) oracle_.addObstacle(mesh, placedAt(place, linear));
      obstacles_ = true;
    };
    if (random_.chance(0.3)) return;
    if (random_.chance(0.3)) add(box({random_.uniform(8, 30), random_.uniform(7, 14), 16}), {}, {0, -2, 0});
    if (random_.chance(0.3)) add(sheet(200, 9), toMat3(fromTurn(random_.inBall(0.3))), {0, -4, 0});
    for (int count = random_.below(14); count > 0; --count) {
      const Mesh prop = randomProp(random_);
      const Mat3 linear = randomLinear(random_);
      const double scale = random_.uniform(0.3, 7);
      add(prop, linear * scale, random_.inBall(16));
    }
  }

  void direct(School& school) {
    if (random_.chance(0.85)) school.setTarget(wandering());
    if (random_.chance(0.25)) {
      const std::vector<Vec3> points = wandering().values;
      school.setPath(points, random_.chance(0.5));
    }
    if (random_.chance(0.35))
      school.setRepellers(std::vector<Repeller>{{wandering(), pick(1, 9, 0, 1e3) * unit_}});
    if (random_.chance(0.3)) school.setKeys(Control::kSpeed, keys<double>([&] { return speed(); }));
    if (random_.chance(0.2)) school.setKeys(Control::kHeight, keys<double>([&] { return height(); }));
    for (int fish = random_.chance(0.08) ? 0 : 1000; fish < settings_.count; ++fish) {
      FishOverride own;
      own.size = random_.uniform(0.5, 2);
      school.setOverride(fish, own);
    }
    for (int count = random_.chance(0.5) ? 0 : random_.below(6); count > 0; --count) {
      FishOverride own;
      if (random_.chance(0.6)) own.size = pick(0.4, 2.5, 0.1, 10);
      if (random_.chance(0.5)) own.speed = speed();
      if (random_.chance(0.3)) own.height = height();
      if (random_.chance(0.3)) own.target = wandering();
      if (random_.chance(0.5)) own.leaps = wandering().times;
      school.setOverride(random_.below(static_cast<int>(settings_.count)), own);
    }
  }

  std::unique_ptr<School> make(int threads) {
    random_ = Random(31, seed_);
    wildness_ = random_.chance(0.5) ? 0.03 : 0.3;
    const bool plain = random_.chance(0.5);
    unit_ = plain ? 1 : std::pow(10, random_.uniform(-3, 3));
    turn_ = plain ? Quat{0, 0, 0, 1} : fromTurn(random_.inBall(kPi));
    origin_ = plain ? Vec3{} : random_.inBall(1e5 * unit_);
    drawSettings();
    settings_.threads = threads;
    Scene scene;
    drawObstacles(scene);
    auto school = std::make_unique<School>(settings_, &scene);
    direct(*school);
    return school;
  }

  /// From the middle of the spine to its front.
  [[nodiscard]] Vec3 halfSpine(const SchoolFrame& frame, std::size_t k) const {
    return frame.orientations[k] * Vec3{frame.lengths[k] * (1 - width_) / 2, 0, 0};
  }

  /// The distance to a segment is convex along another, so a search by thirds finds its least.
  static double spineDistance(Vec3 apart, Vec3 u, Vec3 v) {
    const auto distance = [&](double s) {
      const Vec3 point = apart + u * s;
      return length(point - v * std::clamp(dot(point, v) / lengthSq(v), -1.0, 1.0));
    };
    double low = -1;
    double high = 1;
    while (high - low > 1e-6) {
      const double third = (high - low) / 3;
      if (distance(low + third) < distance(high - third)) {
        high -= third;
      } else {
        low += third;
      }
    }
    return distance(low);
  }

  void judgeBodies(const SchoolFrame& frame) const {
    for (std::size_t i = 0; i < frame.positions.size(); ++i) {
      const Vec3 joints = frame.joints[i][0] + frame.joints[i][3];
      ASSERT_TRUE(std::isfinite(length(frame.positions[i] + frame.velocities[i] + joints))) << "fish " << i;
      ASSERT_NEAR(length(frame.orientations[i] * Vec3{1, 0, 0}), 1, 1e-5) << "fish " << i;
      ASSERT_TRUE(frame.poses[i] >= 0 && frame.poses[i] < FishBody::kPoses) << "fish " << i;
      for (std::size_t j = 0; j < i; ++j) {
        const Vec3 apart = frame.positions[i] - frame.positions[j];
        const double reach = (frame.lengths[i] + frame.lengths[j]) / 2;
        if (lengthSq(apart) > reach * reach) continue;
        ASSERT_GT(spineDistance(apart, halfSpine(frame, i), halfSpine(frame, j)), reach * width_)
            << "fish " << i << " and " << j;
      }
    }
  }

  void judgeObstacles(const SchoolFrame& frame, const SchoolFrame& last) {
    // Segments go to the oracle as slivers: spines by their size, and under 0 the steps since the last
    // sample.
    std::map<double, std::vector<Vec3>> slivers;
    const auto add = [&](double size, Vec3 from, Vec3 to) {
      slivers[size].insert(slivers[size].end(), {from, to, from + Vec3{1e-5, 2e-5, 3e-5}});
    };
    for (std::size_t k = 0; k < frame.positions.size(); ++k) {
      const Vec3 centre = frame.positions[k];
      add(frame.lengths[k], centre - halfSpine(frame, k), centre + halfSpine(frame, k));
      // A longer step could cut a corner that the fish went round.
      const double swerve = length(frame.velocities[k] - last.velocities[k]) * step_;
      const double stride = length(centre - last.positions[k]);
      if (stride > 1e-3 && (stride < 0.9 * frame.lengths[k] || swerve < 0.3 * frame.lengths[k]))
        add(0, last.positions[k], centre);
    }
    for (const auto& [size, points] : slivers) {
      std::vector<Corners> triangles;
      for (std::uint32_t k = 0; k < points.size(); k += 3) triangles.push_back({k, k + 1, k + 2});
      oracle_.setMover({points, triangles}, kIdentity);
      if (size == 0) {
        ASSERT_FALSE(oracle_.crosses());
      } else {
        ASSERT_GT(oracle_.distance(), size * width_ / 2 - 1e-4);
      }
    }
  }

  /// Each fish leaves and enters by turns, on the surface, and ends on the side that its splashes say.
  void judgeSplashes(School& school, double time, const SchoolFrame& last) const {
    const auto heightOver = [&](Vec3 point, double when) {
      return point.y - inward(school.surface(std::vector{outward(point)}, when)[0]).y;
    };
    std::vector<bool> aloft(last.positions.size());
    for (const Splash& splash : school.splashes(settings_.start_time, time)) {
      ASSERT_EQ(splash.entering, aloft[splash.fish]) << "fish " << splash.fish << " at " << splash.time;
      ASSERT_NEAR(heightOver(inward(splash.position), splash.time), 0, 1e-5);
      aloft[splash.fish] = !splash.entering;
    }
    for (std::size_t k = 0; k < aloft.size(); ++k)
      ASSERT_EQ(heightOver(last.positions[k], time) > 0, aloft[k]) << "fish " << k;
    for (const Droplet& droplet : school.spray(time).droplets)
      ASSERT_TRUE(std::isfinite(length(droplet.position)));
  }

  int seed_;
  Random random_{0};
  double wildness_ = 0;
  double unit_ = 1;
  Quat turn_;
  Vec3 origin_;
  SchoolSettings settings_;
  double width_ = 0;
  double step_ = 0;
  Oracle oracle_;
  bool judging_ = true;
  bool obstacles_ = false;
};

TEST(SchoolSoak, NeverOverlapsCrossesOrHangs) {
  const char* given = std::getenv("JOSTLE_FIRST_SEED");
  const int first = given == nullptr ? 0 : static_cast<int>(std::strtol(given, nullptr, 10));
  const int count = seeds(20);
  int played = 0;
  for (int seed = first; seed < first + count && !HasFailure(); ++seed) {
    auto outcome = std::async(std::launch::async, [seed] { return SchoolTrial(seed).run(); });
    if (outcome.wait_for(kSchoolHang) == std::future_status::timeout) {
      std::cerr << "The school of seed " << seed << " hangs\n";
      std::abort();
    }
    played += outcome.get() ? 1 : 0;
  }
  std::cout << "Played " << played << " schools of " << count
            << "; the rest had no room or were past a limit\n";
  EXPECT_TRUE(HasFailure() || played > count / 2);
}

}  // namespace
}  // namespace jostle::testing
