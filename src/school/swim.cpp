#include "school/swim.h"

#include "base/random.h"
#include "school/bounded.h"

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
constexpr std::array<Dodge, 14> kDodges{{{0.12, 0, 1, 1},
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

bool staysUnder(std::span<const Knot, kSwimKnots> plan, double ceiling, double tick) {
  const double start = plan[0].position.y + std::max(0.0, plan[0].velocity().y * tick / 2);
  return std::max(plan[1].position.y, plan[3].position.y) <= std::max(ceiling, start);
}

/// The leg that a fish would swim if it were alone.
struct Intent {
  Vec3 heading;  // its present one
  double error;  // of that heading
  double yaw;
  double pitch;  // as a sine
  double speed;
  std::array<Knot, kSwimKnots> plan;

  void lay(double turn, double wanted_sine, double end_speed, double tick) {
    const double now = plan[0].facing[1];
    const double sine =
        bounded(bounded(wanted_sine, -kMaxPitch, kMaxPitch), now - kMaxPitchStep, now + kMaxPitchStep);
    const Vec3 nose = yawed(heading, turn) * std::sqrt(1 - sine * sine) + Vec3{0, sine, 0};
    plan[1] = following(plan[0], nose, end_speed, tick);
    addStop(std::span(plan).last<3>(), tick);
  }
};

void intend(const Swimming& swimming, Fish& fish, const Wish& wish, Intent& intent) {
  const Rules& rules = swimming.rules;
  const Knot& now = intent.plan[0] = swimming.tick.knots[fish.first_knot];
  const double h = rules.tick;
  const double gain = swimming.most_gain;
  intent.heading = normalized(level(now.nose()));
  intent.error = yawBetween(now.nose(), wish.heading);
  fish.on_course = std::abs(intent.error) < 0.9;
  // A school that turns right round must agree on a side, or its halves meet head on.
  if (std::abs(intent.error) > 2.5) intent.error = fish.yaw_rate < -0.2 * rules.turn_rate ? -kPi : kPi;
  const double aim =
      bounded(intent.error * (h / std::max(h, kAimSeconds * std::min(1.0, 3 / rules.turn_rate))),
              -rules.sharpestTurn(), rules.sharpestTurn());
  intent.yaw = aim + (fish.yaw_rate * h - aim) * (kTurnSeconds / (kTurnSeconds + h));
  const double climb = bounded(0.16 * (wish.height - now.position.y), -0.3, 0.3);
  intent.pitch = now.facing[1] + (climb - now.facing[1]) * (h / (h + 0.15));
  intent.speed = bounded(wish.speed, std::min(now.speed - gain, 0.9 * now.speed), now.speed + gain);
  intent.lay(bounded(intent.yaw, -rules.sharpestTurn(), rules.sharpestTurn()), intent.pitch, intent.speed, h);
}

Traffic::Verdict claim(const Swimming& swimming, std::uint32_t row, const Intent& intent) {
  if (!staysUnder(intent.plan, swimming.rules.ceiling(), swimming.rules.tick)) return {false, nullptr};
  return swimming.traffic.claimSwim(swimming.stripe, row, intent.plan);
}

void dodge(const Swimming& swimming, std::uint32_t row, Intent& intent, const Knot* blocker) {
  const Rules& rules = swimming.rules;
  const Knot& now = intent.plan[0];
  const double sharpest = rules.sharpestTurn();
  const double gain = swimming.most_gain;
  const auto tries = [&](double turn, double sine, double speed) {
    intent.lay(bounded(turn, -sharpest, sharpest), sine, speed, rules.tick);
    return claim(swimming, row, intent).clear;
  };

  const Vec3 away = blocker == nullptr
                        ? Vec3{0, now.position.y > rules.ceiling() - 0.5 ? -1 : -now.facing[1], 0}
                        : intent.plan[2].position - blocker[2].position;
  const double rise = away.y >= 0 ? 1 : -1;
  const double swerve = (blocker == nullptr ? intent.error : cross(intent.heading, away).y) >= 0 ? 1 : -1;
  for (const Dodge& way : kDodges) {
    const double wanted = intent.speed * way.speed;
    const double slower = way.speed > 0.5 ? wanted : std::max(wanted, 0.3 * now.speed);
    if (tries(intent.yaw * way.keep_turn + swerve * way.yaw * sharpest, intent.pitch + rise * way.pitch,
              slower < 0.02 * gain && way.speed == 0 ? 0 : slower))
      return;
  }
  if (now.speed > gain) return;
  // Fish that have come to rest in a tangle would each wait for the other. They wriggle and back out.
  Random random(rules.seed + 2, swimming.tick.fish[row].id, swimming.tick.index);
  for (int attempt = 0; attempt < kWriggles; ++attempt) {
    const Vec3 way = random.inBall();
    if (tries(way.x * sharpest / 2, now.facing[1] + way.y * kMaxPitchStep / 2, (way.z - 0.5) * gain / 2))
      return;
  }
}

}  // namespace

double mostGain(const Rules& rules, const Controls& controls) {
  return std::max(controls.speed, 3.0) * rules.tick / kSpeedUpSeconds;
}

void swim(const Swimming& swimming, std::uint32_t first_row, std::span<const Wish> wishes) {
  std::array<Intent, kSwimBatch> intents;
  for (std::uint32_t k = 0; k < wishes.size(); ++k)
    intend(swimming, swimming.tick.fish[first_row + k], wishes[k], intents[k]);
  for (std::uint32_t k = 0; k < wishes.size(); ++k) {
    const Traffic::Verdict verdict = claim(swimming, first_row + k, intents[k]);
    if (!verdict.clear) dodge(swimming, first_row + k, intents[k], verdict.blocker);
  }
}

}  // namespace jostle::school
