// A swimmer plans by sampling. It tries the segment that it would swim alone, within its limits of turn and
// acceleration, and then a fixed list of ever larger dodges until the reservation table accepts one.
#include "school/steering/swim.h"

#include "base/random.h"
#include "school/state/clamp.h"
#include "school/steering/headroom.h"
#include "school/steering/retreat.h"

namespace jostle::school {
namespace {

// Every pitch in this file is the sine of the angle.
constexpr double kMaxPitch = 0.5;
/// In a second a fish pitches by this much for each length of its speed, between these two limits.
constexpr double kPitchRatePerSpeed = 0.7;
constexpr double kLeastPitchRate = 0.8;
constexpr double kMaxPitchRate = 2.4;
/// Above this speed a fish needs less pitch to change its depth, and with as much it would overshoot.
constexpr double kFullPitchSpeed = 7;
/// It takes up a new pitch in about this time.
constexpr double kPitchSeconds = 0.15;

/// A fish makes up an error of heading in about this time, and a turn takes the second time to build up.
constexpr double kAimSeconds = 0.42;
constexpr double kTurnSeconds = 0.1;
/// A fish is on course within this angle of its desired heading, and must turn right round beyond the second.
constexpr double kOnCourseAngle = 0.9;
constexpr double kAboutTurnAngle = 2.5;

/// A fish goes from rest to the school's speed in this time. A slower school counts as having this speed.
constexpr double kSpeedUpSeconds = 0.6;
constexpr double kLeastSpeedForGain = 3;

/// A fish loses up to its whole speed in this time, and more if it has little.
constexpr double kSlowDownSeconds = 1.6;

constexpr int kWriggles = 6;
/// The centre of a fish that backs away stays this many of its radii under the surface.
constexpr double kWallowDepth = 0.2;

/// A departure from the preferred segment. Positive turns lead away from whatever is in the way.
struct Dodge {
  double pitch;
  double yaw;        // a share of the sharpest turn
  double speed;      // a share of the preferred speed
  double keep_turn;  // the share of the preferred turn, and change of pitch, that stays
};

/// The mildest come first. Rising and diving come before swerving, which would look like jitter from above.
constexpr std::array<Dodge, 17> kDodges{{{0.12, 0, 1, 1},
                                         {0.26, 0, 0.95, 1},
                                         {0.1, 0.3, 0.9, 1},
                                         {-0.2, 0, 0.95, 1},
                                         {0, 0, 0.9, 1},
                                         {0, 0.25, 0.95, 1},
                                         {0, 0, 0.75, 1},
                                         {0.3, 0.4, 0.75, 0.5},
                                         {0, 0, 0.75, 0},
                                         {0, 0.5, 0.8, 0.5},
                                         {-0.35, 0, 0.7, 0.5},
                                         {0, 0.9, 0.6, 0},
                                         {0.4, 0, 0.5, 1},
                                         {0, -0.9, 0.5, 0},
                                         {-0.4, 0, 0.4, 1},
                                         {0, 0, 0.3, 0},
                                         {0, 0, 0, 1}}};

/// Returns whether a trajectory stays under the ceiling. A fish that is already above it may go no higher.
bool staysUnder(std::span<const Knot, kSwimKnots> trajectory, double ceiling, double tick) {
  const double start = trajectory[0].position.y + std::max(0.0, trajectory[0].velocity().y * tick / 2);
  return std::max(trajectory[1].position.y, trajectory.back().position.y) <= std::max(ceiling, start);
}

/// The segment that a fish prefers, and the trajectory that it is trying now.
struct SwimCandidate {
  Vec3 heading;  // the fish's present heading
  double error;  // the yaw from that heading to the desired one
  double yaw;
  double pitch;
  double speed;
  double ceiling;  // the height of its centre at which its back would break the surface
  double half_spine;
  double pitch_step;   // the most that its pitch changes in this tick
  double pitch_scale;  // it is under 1 for a fast fish
  bool heeds_traffic;
  std::array<Knot, kSwimKnots> trajectory;

  /// Returns the pitch that makes this share of the preferred change.
  [[nodiscard]] double pitchKeeping(double share) const {
    return trajectory[0].facing[1] + (pitch - trajectory[0].facing[1]) * share;
  }
  /// Makes the trajectory one segment with this turn, pitch and speed, and then a stop.
  void layOut(double turn, double wanted_pitch, double end_speed, double tick) {
    const double now = trajectory[0].facing[1];
    const double sine =
        fastClamp(fastClamp(wanted_pitch, -kMaxPitch, kMaxPitch), now - pitch_step, now + pitch_step);
    const Vec3 nose = yawed(heading, turn) * std::sqrt(1 - sine * sine) + Vec3{0, sine, 0};
    trajectory[1] = nextKnot(trajectory[0], nose, end_speed, tick);
    endWithStop(trajectory, travelDirection(nose), tick);
  }
};

/// Fills in the segment that a fish would swim if it were alone.
void preferSegment(const SwimContext& context, Fish& fish, DesiredMotion desired, SwimCandidate& candidate) {
  const Config& config = context.config;
  const Knot& now = candidate.trajectory[0] = context.tick.knots[fish.first_knot];
  backOutIfStuck(config, context.tick.index, fish, now, desired);
  const double tick = config.tick;
  const double turn_rate = config.settings.turn_rate;
  const double sharpest = config.sharpestTurn();
  const double gain = context.most_gain;
  const double calm = 1 - desired.urgency;

  // A fish that backs out of a wedge between the bed and the surface finds the room by showing its back.
  const bool wallows = fish.held_up < 0 && !config.obstacles.empty();
  candidate.ceiling = desired.surface - config.bodyRadius(fish.size) * (wallows ? kWallowDepth : 1);
  candidate.half_spine = wallows ? 0 : config.halfSpine(fish.size);
  candidate.heeds_traffic = context.traffic.isNear(fish);
  candidate.heading = normalized(level(now.nose()));
  candidate.error = yawBetween(now.nose(), desired.heading);
  fish.on_course = std::abs(candidate.error) < kOnCourseAngle;
  // A school that turns right round must agree on a side, or its halves meet head on.
  if (std::abs(candidate.error) > kAboutTurnAngle)
    candidate.error = fish.yaw_rate < -0.2 * turn_rate ? -kPi : kPi;
  const double aim_seconds = std::max(tick, calm * kAimSeconds * std::min(1.0, 3 / turn_rate));
  const double aim = fastClamp(candidate.error * (tick / aim_seconds), -sharpest, sharpest);
  candidate.yaw =
      fastClamp(aim + (fish.yaw_rate * tick - aim) * (calm * kTurnSeconds / (calm * kTurnSeconds + tick)),
                -sharpest, sharpest);

  const double pitch_rate = kPitchRatePerSpeed * desired.speed + kMaxPitchRate * desired.urgency;
  candidate.pitch_step = tick * fastClamp(pitch_rate, kLeastPitchRate, kMaxPitchRate);
  candidate.pitch_scale = kFullPitchSpeed / std::max<double>(now.speed, kFullPitchSpeed);
  const double climb =
      desired.slope + fastClamp(candidate.pitch_scale * kPitchPerLength * (desired.height - now.position.y),
                                -kMaxCruisePitch, kMaxCruisePitch);
  candidate.pitch = now.facing[1] + (climb - now.facing[1]) * (tick / (tick + calm * kPitchSeconds));
  candidate.speed = fastClamp(desired.speed, now.speed - std::max(gain, now.speed * tick / kSlowDownSeconds),
                              now.speed + gain);
  candidate.layOut(candidate.yaw, candidate.pitch, candidate.speed, tick);
}

ReservationTable::ReserveResult tryToReserve(const SwimContext& context, std::uint32_t row,
                                             const SwimCandidate& candidate) {
  const double nose_rise = candidate.half_spine * std::max(0.0F, candidate.trajectory[1].facing[1]);
  if (!staysUnder(candidate.trajectory, candidate.ceiling - nose_rise, context.config.tick))
    return {false, nullptr};
  if (context.config.water.hasSurface() &&
      !staysInWater(context.config, candidate.trajectory, context.config.timeOf(context.tick.index)))
    return {false, nullptr};
  if (candidate.heeds_traffic && !context.traffic.isSwimClear(context.tick.fish[row], candidate.trajectory))
    return {false, nullptr};
  return context.reservations.reserveSwim(context.stripe, row, candidate.trajectory);
}

/// Lays out another segment, and returns whether the fish could reserve it.
bool trySegment(const SwimContext& context, std::uint32_t row, SwimCandidate& candidate, double turn,
                double pitch, double speed) {
  const double sharpest = context.config.sharpestTurn();
  candidate.layOut(fastClamp(turn, -sharpest, sharpest), pitch, speed, context.config.tick);
  return tryToReserve(context, row, candidate).clear;
}

bool isBesideObstacle(const SwimContext& context, std::uint32_t row) {
  const Fish& fish = context.tick.fish[row];
  const Vec3 place = context.tick.knots[fish.first_knot].position;
  const Obstacles& obstacles = context.config.obstacles;
  return !obstacles.empty() && fish.free_radius < fish.size &&
         !obstacles.isClear(place, place, 0.5 * fish.size);
}

/// A fish that turns away from a wall or the bed swings its tail toward it. With little room it must start
/// the turn gently, or level out and swim on. Returns whether one of those was clear.
bool easeOff(const SwimContext& context, std::uint32_t row, SwimCandidate& candidate) {
  for (const double turn : {candidate.yaw, 0.3 * candidate.yaw, 0.08 * candidate.yaw}) {
    for (const double pitch : {candidate.pitchKeeping(0.3), candidate.pitchKeeping(0.05), 0.0}) {
      if (trySegment(context, row, candidate, turn, pitch, candidate.speed)) return true;
    }
  }
  return false;
}

/// Tries each dodge in turn, and returns whether one was clear. `blocker` is the trajectory of the fish in
/// the way, or null if it was an obstacle or the surface.
bool dodge(const SwimContext& context, std::uint32_t row, SwimCandidate& candidate, const Knot* blocker) {
  const Config& config = context.config;
  const Knot& now = candidate.trajectory[0];
  if (blocker == nullptr && isBesideObstacle(context, row) && easeOff(context, row, candidate)) return true;
  // With no fish to get away from, this one dives if it is near the surface, and otherwise levels out.
  const Vec3 away = blocker == nullptr
                        ? Vec3{0, now.position.y > candidate.ceiling - 0.5 ? -1 : -now.facing[1], 0}
                        : candidate.trajectory[2].position - blocker[2].position;
  const double rise = std::sqrt(candidate.pitch_scale) * (away.y >= 0 ? 1 : -1);
  const double swerve =
      (blocker == nullptr ? candidate.error : cross(candidate.heading, away).y) >= 0 ? 1 : -1;
  for (const Dodge& way : kDodges) {
    // Even the hardest braking keeps a share of the speed, until so little is left that the fish can halt.
    const double wanted = candidate.speed * way.speed;
    const double slower =
        way.speed > 0.5 || std::abs(wanted) > 0.3 * std::abs(now.speed) ? wanted : 0.3 * now.speed;
    const bool halts = std::abs(slower) < 0.02 * context.most_gain && way.speed == 0;
    const double turn = candidate.yaw * way.keep_turn + swerve * way.yaw * config.sharpestTurn();
    if (trySegment(context, row, candidate, turn, candidate.pitchKeeping(way.keep_turn) + rise * way.pitch,
                   halts ? 0 : slower))
      return true;
  }
  return false;
}

/// Fish that have come to rest in a tangle would each wait for the other. So a slow fish tries a few small
/// moves at random, most of them backward.
void wriggle(const SwimContext& context, std::uint32_t row, SwimCandidate& candidate) {
  const Knot& now = candidate.trajectory[0];
  const double gain = context.most_gain;
  if (now.speed > gain) return;
  Random random(context.config.seedFor(Chance::kWriggle), context.tick.fish[row].id, context.tick.index);
  for (int attempt = 0; attempt < kWriggles; ++attempt) {
    const Vec3 way = random.inBall();
    if (trySegment(context, row, candidate, way.x * context.config.sharpestTurn() / 2,
                   now.facing[1] + way.y * candidate.pitch_step / 2, (way.z - 0.5) * gain / 2))
      return;
  }
}

/// A dodge that suits the neighbours may leave a fish in the way of traffic, which then chooses another swim.
void escapeTraffic(const SwimContext& context, std::uint32_t row, const DesiredMotion& desired,
                   SwimCandidate& candidate) {
  const Fish& fish = context.tick.fish[row];
  const Knot& now = candidate.trajectory[0];
  candidate.heeds_traffic = false;
  const auto layOut = [&](double turn, double pitch, double pace) {
    const double speed = fastClamp(now.speed + pace * context.most_gain, std::min<double>(now.speed, 0),
                                   std::max<double>({now.speed, desired.speed, context.most_gain}));
    candidate.layOut(turn * context.config.sharpestTurn(), now.facing[1] + pitch * candidate.pitch_step,
                     speed, context.config.tick);
    return Trajectory(candidate.trajectory);
  };
  const auto take = [&] { return tryToReserve(context, row, candidate).clear; };
  context.traffic.escape(fish, context.tick.trajectoryOf(fish), desired, {std::ref(layOut), std::ref(take)});
}

}  // namespace

double mostGain(const Config& config, const KeyedValues& controls) {
  return std::max(controls.speed, kLeastSpeedForGain) * config.tick / kSpeedUpSeconds;
}

void planSwims(const SwimContext& context, std::uint32_t first_row, std::span<const DesiredMotion> desires) {
  JOSTLE_ASSERT(desires.size() <= kSwimBatch);
  std::array<SwimCandidate, kSwimBatch> candidates;
  for (std::uint32_t k = 0; k < desires.size(); ++k)
    preferSegment(context, context.tick.fish[first_row + k], desires[k], candidates[k]);
  for (std::uint32_t k = 0; k < desires.size(); ++k) {
    const std::uint32_t row = first_row + k;
    SwimCandidate& candidate = candidates[k];
    // Most fish get the segment that they prefer, which is laid out already. The rest dodge.
    const ReservationTable::ReserveResult result = tryToReserve(context, row, candidate);
    if (result.clear) continue;
    if (!dodge(context, row, candidate, result.blocker)) wriggle(context, row, candidate);
    if (candidate.heeds_traffic) escapeTraffic(context, row, desires[k], candidate);
  }
}

}  // namespace jostle::school
