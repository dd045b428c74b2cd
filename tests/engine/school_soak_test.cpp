// Schools with random and often absurd settings, direction and obstacles, which SchoolJudge judges.
#include "school_judge.h"

namespace jostle::testing {
namespace {

class SchoolTrial {
 public:
  explicit SchoolTrial(int seed) : seed_(seed) {}

  /// Returns false if the settings were refused.
  bool run() {
    constexpr int kSamples = 120;
    std::unique_ptr<School> school;
    try {
      school = make(1);
      school->at(stage_.settings.start_time);
    } catch (const InputError&) {
      return false;
    }
    SchoolJudge(stage_, *school).judge(kSamples, step_);
    const double end = stage_.settings.start_time + kSamples * step_;
    EXPECT_EQ(make(3)->at(end).positions, school->at(end).positions);
    return true;
  }

 private:
  /// Mostly the first range, and sometimes anywhere in the second.
  double pick(double low, double high, double least, double most) {
    if (!random_.chance(wildness_)) return random_.uniform(low, high);
    const double share = std::clamp(random_.uniform(-0.2, 1.2), 0.0, 1.0);
    return least + (most - least) * share * share * share;
  }

  template <class Value, class Draw>
  Keys<Value> keys(const Draw& draw) {
    Keys<Value> result;
    double time = stage_.settings.start_time - 1;
    for (int count = 1 + random_.below(5); count > 0; --count) {
      result.times.push_back(time += random_.chance(0.3) ? 0.01 : random_.uniform(0.5, 4));
      result.values.push_back(draw());
    }
    return result;
  }
  Vec3 somewhere() { return stage_.outward(random_.inBall(pick(1, 30, 0, 1e7))); }
  Keys<Vec3> wandering() {
    return keys<Vec3>([&] { return somewhere(); });
  }
  double speed() { return pick(1, 14, 0, 200) * stage_.unit; }
  double height() { return pick(0.2, 4, 0, 40) * stage_.unit; }

  void drawSettings() {
    SchoolSettings& s = stage_.settings;
    s.seed = seed_;
    s.count = random_.chance(0.1) && wildness_ < 0.1 ? 300 : 1 + random_.below(70);
    s.start = stage_.outward({0, -pick(1, 3, -2, 30), 0});
    s.start_time = random_.chance(0.7) ? 0 : random_.uniform(-1e4, 1e4);
    s.gravity = pick(5, 40, 0.3, 9000) * stage_.unit;
    s.width = pick(0.1, 0.4, 0.011, 0.999) * stage_.unit;
    s.speed = speed();
    s.height = height();
    s.spacing = pick(0.31, 1.5, 0.31, 100) * stage_.unit;
    s.depth = pick(0.5, 3, 0.31, 100) * stage_.unit;
    s.leap_rate = pick(0.1, 0.6, 0, 10);
    s.twist = random_.uniform(0, 3);
    s.glide = random_.chance(0.7) ? 0 : pick(0, 2, 0, 30);
    s.variation = pick(0, 0.3, 0, 0.9);
    s.turn_rate = pick(1, 8, 0.05, 30);
    s.cohesion = random_.uniform(0, 4);
    s.alignment = random_.uniform(0, 4);
    s.swell_height = random_.chance(0.6) ? 0 : pick(0, 0.6, 0, 19) * stage_.unit;
    s.swell_length = pick(5, 30, 1.01, 1000) * stage_.unit;
    s.air_speed = random_.chance(0.7) ? 0 : pick(6, 30, 0, 200) * stage_.unit;
    s.size_variation = random_.chance(0.7) ? 0 : pick(0, 0.3, 0, 0.9);
    s.thickness = random_.chance(0.7) ? 0 : pick(0.5, 8, 0, 100) * stage_.unit;
    s.cache_bytes = random_.chance(0.5) ? 0 : 1 << 20;
    step_ = random_.uniform(0.02, 0.12);
  }

  void drawObstacles() {
    if (random_.chance(0.3)) return;
    if (random_.chance(0.3))
      stage_.addObstacle(box({random_.uniform(8, 30), random_.uniform(7, 14), 16}), {0, -2, 0});
    if (random_.chance(0.3))
      stage_.addObstacle(sheet(200, 9), {0, -4, 0}, toMat3(fromTurn(random_.inBall(0.3))));
    for (int count = random_.below(14); count > 0; --count) {
      const Mesh prop = randomProp(random_);
      const Mat3 linear = randomLinear(random_);
      const double scale = random_.uniform(0.3, 7);
      stage_.addObstacle(prop, random_.inBall(16), linear * scale);
    }
  }

  void drawWhatMoves() {
    for (int count = random_.chance(0.6) ? 0 : 1 + random_.below(2); count > 0; --count) {
      const Mesh prop = randomProp(random_);
      const Mat3 linear = randomLinear(random_);
      const double scale = random_.uniform(0.5, 6);
      stage_.boats.push_back({prop, linear * scale, keys<Vec3>([&] { return random_.inBall(14); })});
    }
    if (random_.chance(0.75)) return;
    const double size = random_.uniform(30, 200);
    const double slope = random_.uniform(-0.1, 0.1);
    stage_.addSurface(size, slope, random_.uniform(0, 1), 8);
  }

  void drawNotes() {
    const auto count = static_cast<int>(stage_.settings.count);
    for (int fish = random_.chance(0.08) ? 0 : count; fish < count; ++fish)
      stage_.overrides[fish].size = random_.uniform(0.5, 2);
    for (int left = random_.chance(0.5) ? 0 : random_.below(6); left > 0; --left) {
      FishOverride own;
      if (random_.chance(0.6)) own.size = pick(0.4, 2.5, 0.1, 10);
      if (random_.chance(0.5)) own.speed = speed();
      if (random_.chance(0.3)) own.height = height();
      if (random_.chance(0.3)) own.target = wandering();
      if (random_.chance(0.5)) own.leaps = wandering().times;
      if (random_.chance(0.4))
        own.marks = keys<Vec3>([&] { return stage_.outward(diagonal({12, 3, 12}) * random_.inBall()); });
      stage_.overrides[random_.below(count)] = own;
    }
    if (random_.chance(0.2)) stage_.bursts = {wandering().times, pick(0.3, 1.5, 0, 10)};
  }

  SchoolShape shape() {
    const auto kind = static_cast<ShapeKind>(random_.below(4));
    if (kind != ShapeKind::kMesh) return {kind};
    return {kind, torus(6, 2, 12), stage_.outward({}, randomTurn(random_))};
  }

  void direct(School& school) {
    if (random_.chance(0.85)) school.setTarget(wandering());
    if (random_.chance(0.25)) {
      const std::vector<Vec3> points = wandering().values;
      school.setPath(points, random_.chance(0.5));
    }
    if (random_.chance(0.35))
      school.setRepellers(std::vector<Repeller>{{wandering(), pick(1, 9, 0, 1e3) * stage_.unit}});
    if (random_.chance(0.3)) school.setKeys(Control::kSpeed, keys<double>([&] { return speed(); }));
    if (random_.chance(0.2)) school.setKeys(Control::kHeight, keys<double>([&] { return height(); }));
    if (random_.chance(0.25)) school.setShapes(keys<SchoolShape>([&] { return shape(); }));
  }

  std::unique_ptr<School> make(int threads) {
    random_ = Random(31, seed_);
    wildness_ = random_.chance(0.5) ? 0.03 : 0.3;
    stage_ = {};
    stage_.drawWorld(random_, random_.chance(0.5) ? 1 : std::pow(10, random_.uniform(-3, 3)));
    drawSettings();
    stage_.settings.threads = threads;
    drawObstacles();
    drawWhatMoves();
    drawNotes();
    std::unique_ptr<School> school = stage_.makeSchool();
    direct(*school);
    return school;
  }

  int seed_;
  Random random_{0};
  double wildness_ = 0;
  SchoolStage stage_;
  double step_ = 0;
};

TEST(SchoolSoak, NeverOverlapsCrossesHangsOrHidesAMiss) {
  const int count = seeds(20);
  const int played = soakSchools(count, [](int seed) { return SchoolTrial(seed).run(); });
  std::cout << "Played " << played << " schools of " << count
            << "; the rest had no room or were past a limit\n";
  EXPECT_GT(played, count / 2);
}

}  // namespace
}  // namespace jostle::testing
