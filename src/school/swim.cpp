#include "school/swim.h"

#include "base/random.h"

namespace jostle::school {
namespace {

constexpr int kWriggles = 6;
constexpr double kMaxPitch = 0.5;
constexpr double kMaxPitchStep = 0.4;
/// Seconds in which an error of heading is made up, and in which the turn itself builds up.
constexpr double kAimSeconds = 0.42;
constexpr double kTurnSeconds = 0.1;
constexpr double kSpeedUpSeconds = 0.6;

/// A departure from the wished-for leg: away from the blocker in pitch and in yaw, and slower.
struct Dodge {
  double pitch;
  double yaw;  // a share of the sharpest turn
  double speed;
  double keep_turn;
};

/// Mildest first. Rising and diving come before swerving, which would read as jitter from above.
constexpr std::array<Dodge, 15> kDodges{{{0, 0, 1, 1},
                                         {0.12, 0, 1, 1},
                                         {0.26, 0, 0.95, 1},
                                         {0.1, 0.3, 0.9, 1},
                                         {-0.2, 0, 0.95, 1},
                                         {0, 0, 0.75, 1},
                                         {0.3, 0.4, 0.75, 0.5},
                                         {0, 0, 0.75, 0},
                                         {-0.35, 0, 0.7, 0.5},
                                         {0, 0.9, 0.6, 0},
                                         {0.4, 0, 0.5, 1},
                                         {0, -0.9, 0.5, 0},
                                         {-0.4, 0, 0.4, 1},
                                         {0, 0, 0.3, 0},
                                         {0, 0, 0, 1}}};

/// Turns a level unit vector about Y. The half-angle form needs no trigonometry, and never overshoots.
Vec3 yawed(Vec3 v, double angle) {
  const double t = angle / 2;
  const double c = (1 - t * t) / (1 + t * t);
  const double s = 2 * t / (1 + t * t);
  return {c * v.x + s * v.z, 0, c * v.z - s * v.x};
}

bool staysUnder(std::span<const Knot, kSwimKnots> plan, double ceiling, double tick) {
  const double start = plan[0].position.y + std::max(0.0, plan[0].velocity().y * tick / 2);
  return std::max(plan[1].position.y, plan[3].position.y) <= std::max(ceiling, start);
}

}  // namespace

double mostGain(const Rules& rules, const Controls& controls) {
  return std::max(controls.speed, 3.0) * rules.tick / kSpeedUpSeconds;
}

void swim(const Rules& rules, Tick& tick, Traffic& traffic, std::uint32_t index, const Wish& wish) {
  Fish& fish = tick.fish[index];
  std::array<Knot, kSwimKnots> plan{tick.knots[fish.first_knot]};
  const Knot& now = plan[0];
  const Vec3 nose = now.nose();
  const Vec3 heading = normalized(Vec3{nose.x, 0, nose.z});
  const double h = rules.tick;

  double error = std::atan2(cross(heading, wish.heading).y, dot(heading, wish.heading));
  fish.on_course = std::abs(error) < 0.9;
  // A school that turns right round must agree on a side, or its halves meet head on.
  if (std::abs(error) > 2.5) error = fish.yaw_rate < -0.2 * rules.turn_rate ? -kPi : kPi;
  const double sharpest = std::min(0.97 * rules.turn_rate * h, 0.6);
  const double aim = std::clamp(error * h / std::max(h, kAimSeconds * std::min(1.0, 3 / rules.turn_rate)),
                                -sharpest, sharpest);
  const double yaw = aim + (fish.yaw_rate * h - aim) * kTurnSeconds / (kTurnSeconds + h);
  const double climb = std::clamp(0.16 * (wish.height - now.position.y), -0.3, 0.3);
  const double pitch = nose.y + (climb - nose.y) * h / (h + 0.15);  // as a sine
  const double gain = traffic.mostGain();
  const double speed = std::clamp(wish.speed, std::min(now.speed - gain, 0.9 * now.speed), now.speed + gain);

  const auto claim = [&](double turn, double wanted_sine, double end_speed) {
    const double sine = std::clamp(std::clamp(wanted_sine, -kMaxPitch, kMaxPitch), nose.y - kMaxPitchStep,
                                   nose.y + kMaxPitchStep);
    plan[1] =
        following(now, yawed(heading, turn) * std::sqrt(1 - sine * sine) + Vec3{0, sine, 0}, end_speed, h);
    addStop(std::span(plan).last<3>(), h);
    const auto verdict = staysUnder(plan, rules.ceiling(), h) ? traffic.claimSwim(index, plan)
                                                              : Traffic::Verdict{false, nullptr};
    fish.yaw_rate = verdict.clear ? static_cast<float>(turn / h) : 0;
    return verdict;
  };

  double rise = 0;  // the sides of the first blocker to dodge to
  double swerve = 0;
  for (const Dodge& dodge : kDodges) {
    const double turn =
        std::clamp(yaw * dodge.keep_turn + swerve * dodge.yaw * sharpest, -sharpest, sharpest);

    const double slower =
        dodge.speed > 0.5 ? speed * dodge.speed : std::max(speed * dodge.speed, 0.3 * now.speed);
    const Traffic::Verdict verdict =
        claim(turn, pitch + rise * dodge.pitch, slower < 0.02 * gain && dodge.speed == 0 ? 0 : slower);
    if (verdict.clear) return;
    if (rise != 0) continue;
    const Vec3 away = verdict.blocker == nullptr
                          ? Vec3{0, now.position.y > rules.ceiling() - 0.5 ? -1 : -nose.y, 0}
                          : plan[2].position - verdict.blocker[2].position;
    const double side = verdict.blocker == nullptr ? error : cross(heading, away).y;
    rise = away.y >= 0 ? 1 : -1;
    swerve = side >= 0 ? 1 : -1;
  }
  if (now.speed > gain) return;
  // Fish that have come to rest in a tangle would each wait for the other. They wriggle and back out.
  Random random(rules.seed + 2, fish.id, tick.index);
  for (int attempt = 0; attempt < kWriggles; ++attempt) {
    const Vec3 way = random.inBall();
    if (claim(way.x * sharpest / 2, nose.y + way.y * kMaxPitchStep / 2, (way.z - 0.5) * gain / 2).clear)
      return;
  }
}

}  // namespace jostle::school
