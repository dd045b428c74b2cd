// Schools in real water, at every scale under the Earth's gravity. There is always a way to the locator, so
// beside what SchoolJudge holds them to, the fish must arrive and must never stall.
#include <gtest/gtest-spi.h>

#include "school_judge.h"

namespace jostle::testing {
namespace {

enum class Waters { kQuay, kBeach, kShallows, kSandbar, kPier, kPond, kBay, kRiver, kBoat, kCount };

class WatersTrial {
 public:
  explicit WatersTrial(int seed)
      : random_(37, seed), kind_(static_cast<Waters>(seed % static_cast<int>(Waters::kCount))) {
    SchoolSettings& s = stage_.settings;
    stage_.drawWorld(random_, 0.03 * portable::pow(100, random_.uniform()));
    speed_ = portable::pow(12, random_.uniform());
    s.seed = seed;
    s.count = 8 + random_.below(33);
    s.speed = speed_ * stage_.unit;
    s.leap_rate = random_.chance(0.5) ? 0 : 0.1;
    s.size_variation = random_.chance(0.5) ? 0 : 0.2;
    s.circling = random_.chance(0.5) ? Circling::kClockwise : Circling::kAnticlockwise;
    s.threads = 1;
    s.start = stage_.outward({0, -0.3, 0});
    drawWaters();
  }

  void run() {
    SCOPED_TRACE("waters " + std::to_string(static_cast<int>(kind_)) + ", length " +
                 std::to_string(stage_.unit) + ", speed " + std::to_string(speed_));
    const std::unique_ptr<School> school = stage_.makeSchool();
    school->setTarget({{0}, {stage_.outward(locator_)}});
    SchoolJudge judge(stage_, *school);
    const std::vector<SchoolFrame> frames = judge.judge(kSamples, seconds() / kSamples);
    EXPECT_TRUE(judge.misses().empty());
    judgeArrival(frames);
    judgeStalls(frames);
  }

 private:
  static constexpr int kSamples = 60;
  /// The fish have the time to swim this many lengths, which is over twice the longest way to the locator.
  static constexpr double kSwimLengths = 150;

  [[nodiscard]] double seconds() const { return kSwimLengths / speed_; }

  void addBed(double size, const std::function<double(double, double)>& height) {
    stage_.addObstacle(surface(40, 40,
                               [&](double u, double v) {
                                 const Vec3 point = Vec3{u - 0.5, 0, v - 0.5} * size;
                                 return Vec3{point.x, height(point.x, point.z), point.z};
                               }),
                       {});
  }

  /// The fish start at the origin. The first draw says how tight the waters are.
  void drawWaters() {
    const double share = random_.uniform();
    switch (kind_) {
      case Waters::kQuay:
        stage_.addObstacle(box({400, 30, 1}), {0, 0, 6.5});
        locator_ = {30, -2, 2 + 3 * share};
        break;
      case Waters::kBeach:
        addBed(300, [&](double x, double) { return (x - 36) * (0.08 + 0.2 * share); });
        locator_ = {30, -0.3, 5};
        break;
      case Waters::kShallows:
        addBed(300, [&](double, double) { return -0.4 - share; });
        break;
      case Waters::kSandbar:
        addBed(200, [&](double x, double) {
          return -5 + (3 + 1.2 * share) * portable::pow(0.5, (x - 20) * (x - 20) / 44);
        });
        locator_.x = 45;
        break;
      case Waters::kPier:
        for (int pile = -30; pile < 30; ++pile)
          stage_.addObstacle(box({0.8, 60, 0.8}), {15.0 + 3 * (pile & 1), 0, pile * (1.2 + share)});
        break;
      case Waters::kPond:
        addBed(40, [&](double x, double z) {
          return -2 + portable::pow(portable::hypot(x, 1.3 * z) / (8 + 4 * share), 4);
        });
        locator_ = {2, -1, 1};
        break;
      case Waters::kBay:
        stage_.addObstacle(box({1, 80, 24}), {18, 0, 0});
        for (const double side : {-12, 12})
          stage_.addObstacle(box({4 + 8 * share, 80, 1}), {16 - 4 * share, 0, side});
        break;
      case Waters::kRiver:
        stage_.addSurface(200, 0.1 * (2 * share - 1), 0.1, 4);
        addBed(160, [&](double x, double z) { return 0.1 * (2 * share - 1) * x - 2.5 + z * z / 20; });
        locator_.y = 0.1 * (2 * share - 1) * locator_.x - 1;
        break;
      default:
        locator_.x = 10;
        stage_.boats.push_back({box({8, 3, 3}),
                                {},
                                {{0, 0.6 * seconds()},
                                 {{10 + 40 * (0.5 + share), -0.5, 1}, {10 - 40 * (0.5 + share), -0.5, 1}}}});
    }
  }

  /// A mill is about as wide as the fish's turning circle. A leap is at least 0.8 metres long, which carries
  /// a tiny fish out of the mill for a while, so a fish that leaps need only be there late in the take.
  void judgeArrival(std::span<const SchoolFrame> frames) const {
    const double near = 12 + 2 * speed_;
    const auto late = frames.last(stage_.settings.leap_rate > 0 ? frames.size() / 4 : 1);
    int strays = 0;
    for (std::size_t fish = 0; fish < frames.back().positions.size(); ++fish) {
      const auto isNear = [&](const SchoolFrame& frame) {
        return portable::hypot(frame.positions[fish].x - locator_.x, frame.positions[fish].z - locator_.z) <
               near;
      };
      strays += std::any_of(late.begin(), late.end(), isNear) ? 0 : 1;
    }
    EXPECT_EQ(strays, 0) << "of " << frames.back().positions.size() << " fish, these have not arrived";
  }

  /// In the time that it takes to swim 15 lengths, every fish gets at least half a length from where it was.
  static void judgeStalls(const std::vector<SchoolFrame>& frames) {
    constexpr auto kSpan = static_cast<std::size_t>(15 * kSamples / kSwimLengths);
    for (std::size_t first = 0; first + kSpan < frames.size(); ++first) {
      for (std::size_t fish = 0; fish < frames[first].positions.size(); ++fish) {
        const Vec3 place = frames[first].positions[fish];
        const auto hasLeft = [&](const SchoolFrame& frame) {
          return length(frame.positions[fish] - place) > 0.5;
        };
        ASSERT_TRUE(std::any_of(&frames[first], &frames[first + kSpan] + 1, hasLeft))
            << "fish " << fish << " stalls from sample " << first << " at " << place.x << " " << place.y
            << " " << place.z;
      }
    }
  }

  Random random_;
  Waters kind_;
  SchoolStage stage_;
  double speed_ = 0;  // in lengths a second
  Vec3 locator_{40, -2, 0};
};

constexpr int kWedgedSeed = 82;

TEST(SchoolSoak, ArrivesAndNeverStallsInRealWater) {
  const int count = seeds(static_cast<int>(Waters::kCount));
  const auto play = [](int seed) {
    if (seed != kWedgedSeed) WatersTrial(seed).run();
    return true;
  };
  EXPECT_EQ(soakSchools(count, play), count);
}

/// This is a known fault. When it is mended, the seed moves into the test above.
TEST(SchoolSoak, AFastFishCanStillBeWedgedAtABeachForASecondOrTwo) {
  EXPECT_FATAL_FAILURE(WatersTrial(kWedgedSeed).run(), "stalls");
}

}  // namespace
}  // namespace jostle::testing
