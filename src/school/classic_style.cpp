// The classic style, from Kian Bee Ng, "Implementing a Group Behavioral Control System Using Maya" (1999).
//
// Each fish draws w from 3 to 4 rad/s. Its height is h sin(wt) and its pitch 50 degrees times cos(wt). At
// each trough it takes the level vector H to the locator, and then travels at 0.15 H a second, facing along
// H. Troughs are found in continuous time, so the frame rate makes no difference.
#include "base/progress.h"
#include "base/random.h"
#include "base/safepoint.h"
#include "school/body/posture.h"
#include "school/body/spray.h"
#include "school/motion_style.h"

namespace jostle::school {
namespace {

constexpr double kClassicPitch = 50 * kPi / 180;
constexpr double kClassicChase = 0.15;
/// The range of w, in radians a second.
constexpr double kSlowestWave = 3;
constexpr double kFastestWave = 4;
/// Fish twist by this share of the school's twist, to the left and right by turns.
constexpr double kClassicFlourish = 0.75;
constexpr std::uint32_t kFishPerReport = 1024;

/// The straight run from one trough to the next. Run 0 is from the start to the first trough.
struct ClassicRun {
  std::int64_t index = -1;
  double begins = 0;  // seconds after the start
  Vec3 from;
  Vec3 velocity;
  double yaw = 0;  // not wrapped, so that the quaternion keeps its sign
};

/// One fish at one time, in school space.
struct ClassicState {
  Vec3 position;
  Vec3 velocity;
  Quat orientation;
  double size;
  Posture posture;
};

void writeClassicFish(const SchoolSpace& space, const ClassicState& state, std::uint32_t id,
                      const SchoolArrays& frame) {
  frame.positions[id] = space.pointOut(state.position);
  frame.velocities[id] = space.vectorOut(state.velocity);
  frame.orientations[id] = space.turn * state.orientation;
  frame.lengths[id] = state.size * space.unit;
  frame.joints[id] = jointsOf(anglesOf(state.posture));
  frame.poses[id] = nearestPose(state.posture);
  if (!frame.postures.empty()) frame.postures[id] = state.posture;
}

class ClassicStyle final : public MotionStyle {
 public:
  explicit ClassicStyle(const Config& config) : config_(config), runs_(config.count) {}

  void sample(double time, const Progress& progress, const SchoolArrays& frame) override {
    for (std::uint32_t id = 0; id < config_.count; ++id) {
      reportAt(progress, id);
      writeClassicFish(config_.space, stateOf(id, time - config_.start_time), id, frame);
    }
  }

  std::vector<SurfaceCrossing> crossings(double begin, double end, const Progress& progress) override {
    std::vector<SurfaceCrossing> found;
    for (std::uint32_t id = 0; id < config_.count; ++id) {
      reportAt(progress, id);
      // A sine wave crosses the surface every half period.
      const double half_period = kPi / rateOf(id);
      const ClassicRun kept = runs_[id];
      for (auto k = std::max(1U, static_cast<std::uint32_t>((begin - config_.start_time) / half_period));;
           ++k) {
        const double time = config_.start_time + k * half_period;
        if (time >= end) break;
        safepoint();
        if (time < begin || heightOf(id, time) == 0) continue;
        const ClassicState state = stateOf(id, k * half_period);
        found.push_back(
            {{time, id, state.position, state.velocity, k % 2 == 1}, k, static_cast<float>(state.size)});
        if (k % 2 == 1) continue;
        traceDripPath(config_, found.back(), half_period,
                      [&](double seconds) { return stateOf(id, k * half_period + seconds).position; });
      }
      // Looking back must not cost the fish the run that it had reached.
      if (kept.index > runs_[id].index) runs_[id] = kept;
    }
    return found;
  }

  std::vector<SurfaceCrossing> recentCrossings(double time, const Progress& progress) override {
    // It looks back twice as long as the spray of the largest splash that any fish could make now would last.
    double height = config_.control(Control::kHeight, time);
    double size = 1 + config_.settings.size_variation;
    for (const auto& [id, own] : config_.overrides) {
      size = std::max(size, own.size.value_or(1));
      height = std::max(height, own.height.value_or(0));
    }
    const double longest = longestSprayLife(config_, size, height, kPi / kSlowestWave);
    const double begin = std::max(config_.start_time, time - 2 * longest);
    return crossings(begin, std::nextafter(time, kInfinity), progress);
  }

  /// The sine wave heeds no mark, cue or burst, so every one of them is missed.
  std::vector<Miss> misses(double begin, double end, const Progress& /*progress*/) override {
    std::vector<Miss> found;
    const auto miss = [&](MissKind kind, std::uint32_t id, const std::vector<double>& times) {
      for (const double time : times) {
        if (time >= begin && time < end) found.push_back({kind, id, time});
      }
    };
    for (std::uint32_t id = 0; id < config_.count; ++id) {
      miss(MissKind::kMark, id, overrideOf(id).marks.times);
      miss(MissKind::kLeap, id, overrideOf(id).leaps);
      miss(MissKind::kLeap, id, config_.bursts.times);
    }
    return found;
  }

  void forgetAfter(double time) override {
    for (ClassicRun& run : runs_) {
      if (config_.start_time + run.begins > time) run = {};
    }
  }

  [[nodiscard]] std::int64_t cachedBytes() const override { return 0; }

 private:
  void reportAt(const Progress& progress, std::uint32_t id) const {
    if ((id + 1) % kFishPerReport == 0) report(progress, shareOf(id, config_.count));
  }

  /// Returns the fish's w.
  [[nodiscard]] double rateOf(std::uint32_t id) const {
    return Random(config_.seed, id).uniform(kSlowestWave, kFastestWave);
  }

  [[nodiscard]] const FishOverride& overrideOf(std::uint32_t id) const {
    const FishOverride* own = config_.overrideOf(id);
    return own != nullptr ? *own : none_;
  }

  [[nodiscard]] double heightOf(std::uint32_t id, double time) const {
    return overrideOf(id).height.value_or(config_.control(Control::kHeight, time));
  }

  /// Sets the velocity and the yaw of a run that has its start.
  void aim(std::uint32_t id, ClassicRun& run) const {
    const FishOverride& own = overrideOf(id);
    const Keys<Vec3>& target = own.target.times.empty() ? config_.target : own.target;
    const double time = config_.start_time + run.begins;
    const Vec3 locator = valueAt(target, time);
    run.velocity = locator.x > kHorizon / 2
                       ? Vec3{own.speed.value_or(config_.control(Control::kSpeed, time)), 0, 0}
                       : across(locator - run.from, {0, 1, 0}) * kClassicChase;
    if (run.velocity != Vec3{})
      run.yaw += std::remainder(portable::atan2(-run.velocity.z, run.velocity.x) - run.yaw, 2 * kPi);
  }

  /// Returns the run that a fish is on, `age` seconds after the start. It goes on from the last run that was
  /// asked for, or starts again if that is later.
  const ClassicRun& runAt(std::uint32_t id, double age) {
    ClassicRun& run = runs_[id];
    if (run.index < 0 || run.begins > age) {
      Random random(config_.seed, id, 1);
      const double angle = random.uniform(0, 2 * kPi);
      run = {0,
             0,
             Vec3{portable::cos(angle), 0, portable::sin(angle)} *
                 (config_.radius() * std::sqrt(random.uniform())),
             {},
             0};
      aim(id, run);
    }
    const double period = 2 * kPi / rateOf(id);
    while (true) {
      const double trough = (static_cast<double>(run.index) + 0.75) * period;
      if (trough > age) return run;
      run.from += run.velocity * (trough - run.begins);
      run.begins = trough;
      ++run.index;
      aim(id, run);
    }
  }

  ClassicState stateOf(std::uint32_t id, double age) {
    const ClassicRun& run = runAt(id, age);
    const double time = config_.start_time + age;
    const double rate = rateOf(id);
    const double phase = rate * age;
    const double height = heightOf(id, time);
    const Vec3 place = run.from + run.velocity * (age - run.begins);

    Posture posture{
        static_cast<float>(std::fmod(age * config_.settings.max_beat_rate * rate / kFastestWave, 1)), 1};
    const double twist = overrideOf(id).twist.value_or(config_.control(Control::kTwist, time));
    addFlight(posture,
              {.progress = static_cast<float>(std::fmod(phase, 2 * kPi) / kPi),
               .seconds = static_cast<float>(kPi / rate),
               .flourish = static_cast<float>((id % 2 == 0 ? kClassicFlourish : -kClassicFlourish) * twist)});
    return {place + Vec3{0, height * portable::sin(phase) + config_.water.heightAt(place, time), 0},
            run.velocity + Vec3{0, height * rate * portable::cos(phase), 0},
            fromTurn({0, run.yaw, 0}) * fromTurn({0, 0, kClassicPitch * portable::cos(phase)}),
            config_.sizeOf(id), posture};
  }

  const Config& config_;
  const FishOverride none_{};
  std::vector<ClassicRun> runs_;  // the latest run of each fish
};

}  // namespace

std::unique_ptr<MotionStyle> classicStyle(const Config& config) {
  return std::make_unique<ClassicStyle>(config);
}

}  // namespace jostle::school
