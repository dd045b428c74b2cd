// A fish stays with the school for as long as it has time to spare, which is the most natural way to wait.
#include "school/steering/cues/approach.h"

#include "school/steering/leaps/leap.h"

namespace jostle::school {
namespace {

/// A hero sets off when it needs the first share of its cruising speed, and goes back to the school if it
/// comes to need less than the second.
constexpr double kSetOffSpeed = 0.75;
constexpr double kSpareTimeSpeed = 0.45;
/// Among obstacles both are smaller by this share, since the school may take a hero to the wrong side of one.
constexpr double kWaryShare = 0.35;
/// A hero that needs no more than this share of its cruising speed is not sprinting.
constexpr double kEasySpeed = 1.1;
/// A hero can wait for a mark by going straight on at this share of its cruising speed.
constexpr double kWaitingSpeed = 0.65;
/// A hero swims this much faster than it must, to have time in hand for dodges, and for a detour.
constexpr double kTimeInHand = 1.08;
constexpr double kDetourTimeInHand = 1.35;
/// This is the sine of the steepest climb or dive that a swimmer counts on.
constexpr double kApproachSlope = 0.45;
/// A fish would like to be no deeper than this under the troughs, this long before it leaps.
constexpr double kReadyDepth = 3;
constexpr double kReadySeconds = 1.3;
/// A deep fish starts to come up when it must climb at this share of its cruising speed.
constexpr double kStartClimbing = 0.12;
/// A fish that is faster than this, in lengths a second, needs less of a turn to make way.
constexpr double kFullWaySpeed = 1.5;
/// A hero has rejoined within this many lengths of the school's rim, and hurries most beyond as many again.
constexpr double kRejoinedLengths = 2;
/// On its way back a hero swims up to this share faster if the school is ahead, and slower if it is behind.
constexpr double kReturnHurry = 0.65;
constexpr double kReturnWait = 0.45;

/// Makes a fish climb by `rise` in this many seconds, and hurry if it has to.
void climbInTime(const Knot& now, double rise, double seconds, double cruise, DesiredMotion& desired) {
  desired.speed =
      std::max(desired.speed, std::min(std::abs(rise) / seconds / kApproachSlope, kSprint * cruise));
  desired.height = now.position.y;
  desired.slope = std::clamp(rise / (seconds * desired.speed + 1e-9), -1.0, 1.0);
}

/// Returns how far a fish has to climb to be ready for a mark. For one in the air, it waits under water.
double riseToMark(const ApproachContext& context, const Knot& now, const Appointment& mark) {
  const Water& water = context.config.water;
  const double trough = water.bandAt(now.position, context.time).low;
  // The depth counts and not the height, since the water may slope.
  const double above = mark.point.y - water.bandAt(mark.point, context.time).low;
  if (above <= 0) return trough + above - now.position.y;
  return std::clamp(now.position.y, trough - kReadyDepth, trough - 2 * kLeastCruiseDepth) - now.position.y;
}

/// Returns the speed that a fish needs to be at a mark in time, counting the time that it takes to turn.
double speedForMark(const ApproachContext& context, const Knot& now, const Appointment& mark,
                    std::span<const Vec3> corners) {
  const double rise = riseToMark(context, now, mark);
  const double way = portable::hypot(lengthBy(now.position, corners, mark.point), rise);
  const double angle =
      std::abs(yawBetween(now.nose(), (corners.empty() ? mark.point : corners.front()) - now.position));
  const double turning = angle * angle / kPi / context.config.settings.turn_rate;
  return std::max(way, std::abs(rise) / kApproachSlope) /
         std::max(mark.time - context.time - turning, context.config.tick);
}

void returnToSchool(const ApproachContext& context, const Knot& now, CueState& state,
                    DesiredMotion& desired) {
  const Vec3 way = level(context.centre - now.position);
  const double beyond = (length(way) - context.config.radius()) / kRejoinedLengths;
  state.returning = beyond > 1;
  if (!state.returning) return;
  const double ahead = dot(desired.heading, normalized(way)) * std::min(beyond / 2, 1.0);
  state.hurrying = ahead > 0.5;
  desired.speed *= 1 + ahead * (ahead > 0 ? kReturnHurry : kReturnWait);
}

}  // namespace

const Appointment* markToMakeFor(const ApproachContext& context, const Fish& fish, const Knot& now,
                                 std::span<const Appointment> agenda) {
  const Appointment* first = nullptr;
  for (const Appointment& one : agenda) {
    if (!one.isMark()) continue;
    const double way =
        portable::hypot(length(level(one.point - now.position)), riseToMark(context, now, one));
    const double fastest =
        std::max(kSprint * cruiseOf(context.config, context.controls, fish.id), double{now.speed});
    if (way <= fastest * (one.time - context.time)) return &one;
    if (first == nullptr) first = &one;
  }
  return first;
}

bool isInEasyReach(const ApproachContext& context, const Fish& fish, const Knot& now,
                   const Appointment& mark) {
  return speedForMark(context, now, mark, {}) <=
         kEasySpeed * cruiseOf(context.config, context.controls, fish.id);
}

double waitingSpeed(const ApproachContext& context, const Fish& fish) {
  return kWaitingSpeed * cruiseOf(context.config, context.controls, fish.id);
}

double roomBefore(const ApproachContext& context, const Fish& fish, Vec3 position, Vec3 heading,
                  const Appointment& mark) {
  const Config& config = context.config;
  const double waiting = waitingSpeed(context, fish);
  const double room = dot(mark.point - position, heading) - waiting * (mark.time - context.time);
  const double height = mark.point.y - config.water.bandAt(mark.point, context.time).middle;
  if (height <= 0) return room;
  // The leap to the mark takes its share, as it gathers speed and climbs.
  const double speed = std::max(config.air_speed, cruiseOf(config, context.controls, fish.id));
  return room -
         (speed - waiting) * (sprintSeconds(config, waiting, speed) / 2 + climbSeconds(config, height));
}

void approach(const ApproachContext& context, const Fish& fish, const Knot& now,
              std::span<const Appointment> agenda, const Detour& detour, CueState& state,
              DesiredMotion& desired) {
  const double cruise = cruiseOf(context.config, context.controls, fish.id);
  const Appointment* mark = markToMakeFor(context, fish, now, agenda);
  const std::span<const Vec3> corners = mark != nullptr ? detour.cornersTo(*mark) : std::span<const Vec3>();
  const double needed = mark != nullptr ? speedForMark(context, now, *mark, corners) : 0;
  state.under_way = needed > (state.under_way ? kSpareTimeSpeed : kSetOffSpeed) * cruise *
                                 (context.config.obstacles.empty() ? 1 : kWaryShare);
  state.hurrying = state.under_way;
  if (mark != nullptr && state.under_way) {
    desired.heading = headingOf((corners.empty() ? mark->point : corners.front()) - now.position);
    // A fish turns no faster for swimming faster, so it sprints only once it is heading the right way.
    const double aimed = std::clamp(1 + dot(desired.heading, headingOf(now.nose())), 0.0, 1.0);
    const double in_hand = corners.empty() ? kTimeInHand : kDetourTimeInHand;
    desired.speed =
        std::clamp(in_hand * needed, kSpareTimeSpeed * cruise, cruise * (1 + (kSprint - 1) * aimed));
    if (corners.empty()) {
      const double seconds = std::max(mark->time - context.time - kReadySeconds, kReadySeconds);
      climbInTime(now, riseToMark(context, now, *mark), seconds, cruise, desired);
    } else {
      // The way round may lead over a sill or under an arch.
      const Vec3 way = corners.front() - now.position;
      climbInTime(now, way.y, std::max(length(way) / desired.speed, context.config.tick), cruise, desired);
    }
    desired.urgency = std::max(desired.urgency, std::clamp(needed / cruise - 1, 0.0, 0.8));
  } else if (state.returning) {
    state.returning = context.config.followsSchool(fish.id);
    if (state.returning) returnToSchool(context, now, state, desired);
    desired.speed = std::min(desired.speed, kSprint * cruise);
  }

  // A deep fish comes up in time for a leap.
  if (agenda.empty() || agenda.front().isMark()) return;
  const double rise = desired.surface - kReadyDepth - now.position.y;
  const double seconds = std::max(agenda.front().aim - context.time - kReadySeconds, kReadySeconds / 2);
  if (rise > kStartClimbing * cruise * seconds) climbInTime(now, rise, seconds, cruise, desired);
}

void makeWay(const Knot& now, const Knot& theirs, DesiredMotion& desired) {
  const Vec3 away = normalized(across(now.position - theirs.position, theirs.nose()));
  const double strength = kFullWaySpeed / std::max<double>(now.speed, kFullWaySpeed);
  desired.heading = headingOf(desired.heading + level(away) * strength);
  desired.slope += kApproachSlope * away.y * strength;
  desired.urgency = std::max(desired.urgency, strength / 2);
}

void followPlan(Trajectory plan, DesiredMotion& desired) {
  desired.heading = headingOf(plan[1].nose());
  desired.speed = plan[1].speed;
  desired.height = plan[0].position.y;
  desired.slope = plan[1].nose().y;
  desired.urgency = 1;
}

}  // namespace jostle::school
