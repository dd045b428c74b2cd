#include "school/steering/swim.h"

#include "base/random.h"
#include "school/state/clamp.h"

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

bool staysUnder(std::span<const Knot, kSwimKnots> trajectory, double ceiling, double tick) {
  const double start = trajectory[0].position.y + std::max(0.0, trajectory[0].velocity().y * tick / 2);
  return std::max(trajectory[1].position.y, trajectory[3].position.y) <= std::max(ceiling, start);
}

/// The leg that a fish would swim if it were alone.
struct SwimCandidate {
  Vec3 heading;  // its present one
  double error;  // of that heading
  double yaw;
  double pitch;  // as a sine
  double speed;
  std::array<Knot, kSwimKnots> trajectory;

  void lay(double turn, double wanted_sine, double end_speed, double tick) {
    const double now = trajectory[0].facing[1];
    const double sine =
        fastClamp(fastClamp(wanted_sine, -kMaxPitch, kMaxPitch), now - kMaxPitchStep, now + kMaxPitchStep);
    const Vec3 nose = yawed(heading, turn) * std::sqrt(1 - sine * sine) + Vec3{0, sine, 0};
    trajectory[1] = nextKnot(trajectory[0], nose, end_speed, tick);
    addStop(std::span(trajectory).last<3>(), travelDirection(nose), tick);
  }
};

void intend(const SwimContext& context, Fish& fish, const DesiredMotion& desired, SwimCandidate& candidate) {
  const Config& config = context.config;
  const Knot& now = candidate.trajectory[0] = context.tick.knots[fish.first_knot];
  const double h = config.tick;
  const double gain = context.most_gain;
  candidate.heading = normalized(level(now.nose()));
  candidate.error = yawBetween(now.nose(), desired.heading);
  fish.on_course = std::abs(candidate.error) < 0.9;
  // A school that turns right round must agree on a side, or its halves meet head on.
  if (std::abs(candidate.error) > 2.5)
    candidate.error = fish.yaw_rate < -0.2 * config.settings.turn_rate ? -kPi : kPi;
  const double aim = fastClamp(
      candidate.error * (h / std::max(h, kAimSeconds * std::min(1.0, 3 / config.settings.turn_rate))),
      -config.sharpestTurn(), config.sharpestTurn());
  candidate.yaw = aim + (fish.yaw_rate * h - aim) * (kTurnSeconds / (kTurnSeconds + h));
  const double climb = fastClamp(0.16 * (desired.height - now.position.y), -0.3, 0.3);
  candidate.pitch = now.facing[1] + (climb - now.facing[1]) * (h / (h + 0.15));
  candidate.speed = fastClamp(desired.speed, std::min(now.speed - gain, 0.9 * now.speed), now.speed + gain);
  candidate.lay(fastClamp(candidate.yaw, -config.sharpestTurn(), config.sharpestTurn()), candidate.pitch,
                candidate.speed, h);
}

ReservationTable::ReserveResult tryToReserve(const SwimContext& context, std::uint32_t row,
                                             const SwimCandidate& candidate) {
  if (!staysUnder(candidate.trajectory, context.config.ceiling(), context.config.tick))
    return {false, nullptr};
  return context.reservations.reserveSwim(context.stripe, row, candidate.trajectory);
}

void dodge(const SwimContext& context, std::uint32_t row, SwimCandidate& candidate, const Knot* blocker) {
  const Config& config = context.config;
  const Knot& now = candidate.trajectory[0];
  const double sharpest = config.sharpestTurn();
  const double gain = context.most_gain;
  const auto tries = [&](double turn, double sine, double speed) {
    candidate.lay(fastClamp(turn, -sharpest, sharpest), sine, speed, config.tick);
    return tryToReserve(context, row, candidate).clear;
  };

  const Vec3 away = blocker == nullptr
                        ? Vec3{0, now.position.y > config.ceiling() - 0.5 ? -1 : -now.facing[1], 0}
                        : candidate.trajectory[2].position - blocker[2].position;
  const double rise = away.y >= 0 ? 1 : -1;
  const double swerve =
      (blocker == nullptr ? candidate.error : cross(candidate.heading, away).y) >= 0 ? 1 : -1;
  for (const Dodge& way : kDodges) {
    const double wanted = candidate.speed * way.speed;
    const double slower = way.speed > 0.5 ? wanted : std::max(wanted, 0.3 * now.speed);
    if (tries(candidate.yaw * way.keep_turn + swerve * way.yaw * sharpest, candidate.pitch + rise * way.pitch,
              slower < 0.02 * gain && way.speed == 0 ? 0 : slower))
      return;
  }
  if (now.speed > gain) return;
  // Fish that have come to rest in a tangle would each wait for the other. They wriggle and back out.
  Random random(config.seed + 2, context.tick.fish[row].id, context.tick.index);
  for (int attempt = 0; attempt < kWriggles; ++attempt) {
    const Vec3 way = random.inBall();
    if (tries(way.x * sharpest / 2, now.facing[1] + way.y * kMaxPitchStep / 2, (way.z - 0.5) * gain / 2))
      return;
  }
}

}  // namespace

double mostGain(const Config& config, const KeyedValues& controls) {
  return std::max(controls.speed, 3.0) * config.tick / kSpeedUpSeconds;
}

void swim(const SwimContext& context, std::uint32_t first_row, std::span<const DesiredMotion> desires) {
  std::array<SwimCandidate, kSwimBatch> candidates;
  for (std::uint32_t k = 0; k < desires.size(); ++k)
    intend(context, context.tick.fish[first_row + k], desires[k], candidates[k]);
  for (std::uint32_t k = 0; k < desires.size(); ++k) {
    const ReservationTable::ReserveResult verdict = tryToReserve(context, first_row + k, candidates[k]);
    if (!verdict.clear) dodge(context, first_row + k, candidates[k], verdict.blocker);
  }
}

}  // namespace jostle::school
