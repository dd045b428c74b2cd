// The classic style, from Kian Bee Ng, "Implementing a Group Behavioral Control System Using Maya" (1999).
//
// Each fish draws w from 3 to 4 rad/s. Its height is h sin(wt) and its pitch 50 degrees times cos(wt). At
// each trough it takes the level vector H to the locator, and then travels at 0.15 H a second, facing along
// H. Troughs are found in continuous time, so the frame rate makes no difference.
#include "base/random.h"
#include "school/posture.h"
#include "school/spray.h"
#include "school/style.h"

namespace jostle::school {
namespace {

constexpr double kPitch = 50 * kPi / 180;
constexpr double kChase = 0.15;

/// The straight run from one trough to the next. Run 0 is from the start to the first trough.
struct Run {
  std::int64_t index = -1;
  double begins = 0;  // seconds after the start
  Vec3 from;
  Vec3 velocity;
  double yaw = 0;  // unwrapped
};

/// One fish at one time, in school space.
struct Moment {
  Vec3 position;
  Vec3 velocity;
  Quat orientation;
  double size;
  Posture posture;
};

void write(const Space& space, const Moment& moment, std::uint32_t id, const SchoolArrays& frame) {
  frame.positions[id] = space.pointOut(moment.position);
  frame.velocities[id] = space.vectorOut(moment.velocity);
  frame.orientations[id] = space.turn * moment.orientation;
  frame.lengths[id] = moment.size * space.unit;
  frame.joints[id] = jointsOf(anglesOf(moment.posture));
  frame.poses[id] = nearestPose(moment.posture);
}

class Classic final : public Style {
 public:
  explicit Classic(const Rules& rules) : rules_(rules), runs_(rules.count) {}

  void sample(double time, const Progress& progress, const SchoolArrays& frame) override {
    for (std::uint32_t id = 0; id < rules_.count; ++id) {
      reportAt(progress, id);
      write(rules_.space, momentOf(id, time - rules_.start_time), id, frame);
    }
  }

  std::vector<Crossing> crossings(double begin, double end, const Progress& progress) override {
    std::vector<Crossing> found;
    for (std::uint32_t id = 0; id < rules_.count; ++id) {
      reportAt(progress, id);
      const double half_period = kPi / rateOf(id);
      const Run kept = runs_[id];
      for (auto k = std::max(1U, static_cast<std::uint32_t>((begin - rules_.start_time) / half_period));;
           ++k) {
        const double time = rules_.start_time + k * half_period;
        if (time >= end) break;
        if (time < begin || heightOf(id, time) == 0) continue;
        const Moment moment = momentOf(id, k * half_period);
        found.push_back(
            {{time, id, moment.position, moment.velocity, k % 2 == 1}, k, static_cast<float>(moment.size)});
      }
      if (kept.index > runs_[id].index) runs_[id] = kept;
    }
    return found;
  }

  std::vector<Crossing> recentCrossings(double time, const Progress& progress) override {
    Crossing largest{{0, 0, {}, {0, 4 * rules_.control(Control::kHeight, time), 0}}};
    for (const auto& [id, own] : rules_.overrides) {
      largest.size = std::max(largest.size, static_cast<float>(own.size.value_or(1)));
      largest.splash.velocity.y = std::max(largest.splash.velocity.y, 4 * own.height.value_or(0));
    }
    const double begin = std::max(rules_.start_time, time - 2 * sprayLife(rules_, largest));
    return crossings(begin, std::nextafter(time, kInfinity), progress);
  }

  void forgetAfter(double time) override {
    for (Run& run : runs_) {
      if (rules_.start_time + run.begins > time) run = {};
    }
  }

  [[nodiscard]] std::int64_t cachedBytes() const override { return 0; }

 private:
  void reportAt(const Progress& progress, std::uint32_t id) const {
    if (id % 1024 == 1023) report(progress, 1.0 * id / rules_.count);
  }

  [[nodiscard]] double rateOf(std::uint32_t id) const { return Random(rules_.seed, id).uniform(3, 4); }

  [[nodiscard]] const FishOverride& overrideOf(std::uint32_t id) const {
    const FishOverride* own = rules_.overrideOf(id);
    return own != nullptr ? *own : none_;
  }

  [[nodiscard]] double heightOf(std::uint32_t id, double time) const {
    return overrideOf(id).height.value_or(rules_.control(Control::kHeight, time));
  }

  void aim(std::uint32_t id, Run& run) const {
    const FishOverride& own = overrideOf(id);
    const Keys<Vec3>& target = own.target.times.empty() ? rules_.target : own.target;
    const double time = rules_.start_time + run.begins;
    run.velocity = target.times.empty()
                       ? Vec3{own.speed.value_or(rules_.control(Control::kSpeed, time)), 0, 0}
                       : across(valueAt(target, time) - run.from, {0, 1, 0}) * kChase;
    if (run.velocity != Vec3{})
      run.yaw += std::remainder(std::atan2(-run.velocity.z, run.velocity.x) - run.yaw, 2 * kPi);
  }

  const Run& runAt(std::uint32_t id, double age) {
    Run& run = runs_[id];
    if (run.index < 0 || run.begins > age) {
      Random random(rules_.seed, id, 1);
      const double angle = random.uniform(0, 2 * kPi);
      run = {0,
             0,
             Vec3{std::cos(angle), 0, std::sin(angle)} * (rules_.radius() * std::sqrt(random.uniform())),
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

  Moment momentOf(std::uint32_t id, double age) {
    const Run& run = runAt(id, age);
    const double time = rules_.start_time + age;
    const double rate = rateOf(id);
    const double phase = rate * age;
    const double height = heightOf(id, time);
    const Vec3 level = run.from + run.velocity * (age - run.begins);

    Posture posture{static_cast<float>(std::fmod(age * rules_.max_beat_rate * rate / 4, 1)), 1};
    const double twist = overrideOf(id).twist.value_or(rules_.control(Control::kTwist, time));
    addFlight(posture, static_cast<float>(std::fmod(phase, 2 * kPi) / kPi),
              static_cast<float>((id % 2 == 0 ? 0.75 : -0.75) * twist));
    return {level + Vec3{0, height * std::sin(phase) + rules_.water.heightAt(level, time), 0},
            run.velocity + Vec3{0, height * rate * std::cos(phase), 0},
            fromTurn({0, run.yaw, 0}) * fromTurn({0, 0, kPitch * std::cos(phase)}),
            overrideOf(id).size.value_or(1), posture};
  }

  const Rules& rules_;
  const FishOverride none_{};
  std::vector<Run> runs_;
};

}  // namespace

std::unique_ptr<Style> classicStyle(const Rules& rules) { return std::make_unique<Classic>(rules); }

}  // namespace jostle::school
