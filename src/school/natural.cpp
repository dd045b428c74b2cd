// The natural style: reads the simulated ticks at any time between them.
#include "school/style.h"
#include "school/timeline.h"

namespace jostle::school {
namespace {

/// Radians of lean at the sharpest turn.
constexpr double kBank = 0.5;
constexpr std::size_t kBlockFish = 2048;

/// Yaw, then pitch, then roll, from half-angle identities rather than trigonometry.
Quat orient(Vec3 nose, std::array<float, 2> earlier_half_yaw, double roll) {
  const auto [c, s] = halfYaw(nose, earlier_half_yaw);
  const double level = std::sqrt(nose.x * nose.x + nose.z * nose.z);
  const double t = roll / 4 * (1 + roll * roll / 48);  // the tangent of a quarter of it
  return normalized(Quat{0, s, 0, c} * Quat{0, 0, nose.y, length(nose) + level} *
                    Quat{2 * t, 0, 0, 1 - t * t});
}

Moment momentOf(const Rules& rules, const Tick& tick, const Fish& fish, double share) {
  const Leg leg(tick.planOf(fish), 0, rules.tick);
  Posture posture{fish.beat_phase + fish.beat_rate * rules.tick * share, fish.effort.at(share),
                  fish.curl.at(share)};
  double roll = -kBank * posture.curl;
  if (fish.leap_legs > 0)
    roll += addFlight(posture, (share - fish.take_off) / (fish.landing - fish.take_off), fish.flourish);
  return {leg.position(share), leg.travel(share) / rules.tick, orient(leg.nose(share), fish.half_yaw, roll),
          fish.size, posture};
}

class Natural final : public Style {
 public:
  Natural(const Rules& rules, int threads, std::int64_t cache_bytes)
      : rules_(rules), pool_(threads), timeline_(rules, pool_, static_cast<std::size_t>(cache_bytes)) {}

  void sample(double time, const Progress& progress, SchoolFrame& frame) override {
    const std::int64_t index = rules_.tickAt(time);
    const double share = (time - rules_.timeOf(index)) / rules_.tick;
    timeline_.play(index, index, progress, [&](const Tick& tick) {
      const std::span fish(tick.fish);
      pool_.forEach((fish.size() + kBlockFish - 1) / kBlockFish, [&](std::size_t block) {
        for (const Fish& one :
             fish.subspan(block * kBlockFish, std::min(kBlockFish, fish.size() - block * kBlockFish))) {
          write(rules_.space, momentOf(rules_, tick, one, share), one.id, frame);
        }
      });
    });
  }

  std::vector<Crossing> crossings(double begin, double end, const Progress& progress) override {
    std::vector<Crossing> found;
    timeline_.play(rules_.tickAt(begin), rules_.tickAt(end), progress, [&](const Tick& tick) {
      const double from = std::max(begin, rules_.timeOf(tick.index));
      std::copy_if(tick.crossings.begin(), tick.crossings.end(), std::back_inserter(found),
                   [&](const Crossing& crossing) {
                     return crossing.splash.time >= from && crossing.splash.time < end;
                   });
    });
    return found;
  }

  std::vector<Crossing> recentCrossings(double time, const Progress& progress) override {
    std::vector<Crossing> found;
    const std::int64_t index = rules_.tickAt(time);
    timeline_.play(index, index, progress, [&](const Tick& tick) { found = tick.crossings; });
    return found;
  }

  void forgetAfter(double time) override { timeline_.forgetAfter(time); }
  [[nodiscard]] std::int64_t cachedBytes() const override {
    return static_cast<std::int64_t>(timeline_.bytes());
  }

 private:
  const Rules& rules_;
  ThreadPool pool_;
  Timeline timeline_;
};

}  // namespace

std::unique_ptr<Style> naturalStyle(const Rules& rules, int threads, std::int64_t cache_bytes) {
  return std::make_unique<Natural>(rules, threads, cache_bytes);
}

}  // namespace jostle::school
