// A course costs as much as its worst moment, and a little for all the others. Each moment counts for less
// the later it is, so a fish starts to give way gently and does more only if it must.
#include "school/steering/traffic/rollout.h"

#include "school/state/clamp.h"

namespace jostle::school {
namespace {

// These are in a fish's own lengths. It is taken for a ball, and likes a berth of water beyond that. Each
// fish has a berth of its own, or all would skim an obstacle in one crowded sheet.
constexpr double kEvaderRadius = 0.3;
constexpr double kObstacleBerth = 1.3;
constexpr double kLeaderBerth = 0.8;
constexpr double kBerthVariation = 0.3;
/// The water that an evading fish keeps between its centre and the surface or the bed.
constexpr double kEvaderHeadroom = 0.45;

/// This is the cost of giving up the whole berth just now. A touch costs the second on top, and more for each
/// length of its depth, which leads a fish that is inside by the shortest way out.
constexpr double kCrowdedCost = 4;
constexpr double kTouchCost = 6;
/// Each second of a course adds this share of its cost to that of its worst moment.
constexpr double kLingerCost = 0.6;

// These follow the limits in swim.cpp, with something in hand for the dodges that a crowd forces.
constexpr double kEvasionTurnShare = 0.8;
constexpr double kEvasionSpeedUpSeconds = 0.8;
/// A fish comes round to a new course in about these times, when it evades and when it is calm.
constexpr double kEvasionLagSeconds = 0.15;
constexpr double kCalmLagSeconds = 0.4;
/// A fish levels out when it is this many seconds from the surface or the bed.
constexpr double kLevelOutSeconds = 0.35;
/// Whatever keeps a fish from its course now is taken to do so for this many seconds.
constexpr double kHeldOffSeconds = 0.3;

}  // namespace

Rollout::Rollout(const Config& config, const Lookout& lookout, double cruise, const Fish& fish,
                 const Knot& now, const DesiredMotion& desired)
    : config_(config),
      lookout_(lookout),
      fish_(fish),
      now_(now),
      desired_(desired),
      cruise_(cruise),
      radius_(fish.size * std::max(kEvaderRadius, config.bodyRadius())),
      berth_(fish.size * (1 + kBerthVariation * fish.mood_trait)),
      ceiling_(desired.surface - kEvaderHeadroom * fish.size) {
  // List the traffic that any course could come near.
  const double speed = std::max<double>(kSprint * cruise, now.speed);
  const auto reachBy = [&](double seconds) {
    return grown({now.position, now.position}, speed * seconds + radius_ + kObstacleBerth * berth_);
  };
  heeds_leaders_ = intersect(reachBy(kLeaderLookSeconds), lookout.leaderBounds());
  horizon_ = heeds_leaders_ ? kLeaderLookSeconds : 0;
  for (const Sighting& sighting : lookout.sightings()) {
    if (!intersect(reachBy(sighting.horizon), sighting.bounds)) continue;
    near_.push_back(&sighting);
    horizon_ = std::max(horizon_, sighting.horizon);
  }
}

bool Rollout::mayMeetTraffic(const Lookout& lookout, const Fish& fish, const Knot& now,
                             const DesiredMotion& desired) {
  const double speed = std::max<double>(desired.speed, now.speed);
  const double margin = (1 + kObstacleBerth * (1 + kBerthVariation)) * fish.size;
  const auto meets = [&](const Aabb& bounds, double seconds) {
    // The fish turns from its own way to the desired one, so it stays about between the two.
    const Vec3 own = now.nose() * (speed * seconds);
    const Vec3 wanted = (desired.heading + Vec3{0, desired.slope, 0}) * (speed * seconds) +
                        Vec3{0, desired.height - now.position.y, 0};
    const Aabb way{now.position + min(min(own, wanted), {}), now.position + max(max(own, wanted), {})};
    return intersect(grown(way, margin), bounds);
  };
  return (!lookout.leaderBounds().empty() && meets(lookout.leaderBounds(), kLeaderLookSeconds)) ||
         std::ranges::any_of(lookout.sightings(),
                             [&](const Sighting& seen) { return meets(seen.bounds, seen.horizon); });
}

void Rollout::findFloor() {
  if (config_.obstacles.empty()) return;
  const double range = kSprint * cruise_ * kEvasionSlope * horizon_;
  if (const auto bed = config_.obstacles.castRay(now_.position, {0, -1, 0}, range))
    floor_ = std::min(ceiling_, now_.position.y - bed->distance + kEvaderHeadroom * fish_.size);
}

double Rollout::slopeOn(const EvasionCourse& course, double height, double speed) const {
  const double settling =
      fastClamp(kPitchPerLength * (desired_.height - height), -kMaxCruisePitch, kMaxCruisePitch);
  const double per_length = 1 / (kLevelOutSeconds * std::abs(speed) + fish_.size);
  const double slope = fastClamp(course.keeps_height ? desired_.slope + settling : course.slope,
                                 (floor_ - height) * per_length, (ceiling_ - height) * per_length);
  return fastClamp(slope, -kEvasionSlope, kEvasionSlope);
}

/// Returns the cost of having only this much room from its centre, where the fish would like a berth.
double Rollout::costOfRoom(double room, double berth) const {
  if (room >= radius_ + berth) return 0;
  const double gap = room - radius_;
  if (gap < 0) return kCrowdedCost + kTouchCost * (1 - gap / fish_.size);
  return kCrowdedCost * (1 - gap / berth) * (1 - gap / berth);
}

double Rollout::dangerInStep(std::size_t step, Vec3 from, Vec3 to) const {
  const double ahead = lookout_.looks()[step];
  double danger = 0;
  for (const Sighting* sighting : near_) {
    if (ahead >= sighting->horizon) continue;
    const double berth = kObstacleBerth * berth_;
    const double room = Lookout::roomBeside(sighting->glimpses[step], from, to, radius_ + berth);
    if (const double cost = costOfRoom(room, berth); cost > 0)
      danger = std::max(danger, cost * (1 - ahead / sighting->horizon));
  }
  if (heeds_leaders_ && ahead < kLeaderLookSeconds) {
    const double berth = kLeaderBerth * berth_;
    const double room = lookout_.roomAmongLeaders(step, from, to, radius_ + berth);
    danger = std::max(danger, costOfRoom(room, berth) * (1 - ahead / kLeaderLookSeconds));
  }
  return danger;
}

double Rollout::follow(const EvasionCourse& course, double lag, const Knot* next, double most) {
  const std::span<const double> looks = lookout_.looks();
  const double turn_rate = kEvasionTurnShare * config_.sharpestTurn() / config_.tick;
  const Knot& first = next != nullptr ? *next : now_;
  const double held_until = next != nullptr ? kHeldOffSeconds : 0;
  Vec3 position = now_.position;
  Vec3 velocity = now_.velocity();
  Vec3 heading = normalized(level(first.nose()));
  double error = yawBetween(heading, course.heading);
  double slope = first.facing[1];
  double speed = first.speed;
  double worst = 0;
  double sum = 0;
  for (steps_ = 0; looks[steps_] < horizon_ && worst + sum < most; ++steps_) {
    const double seconds = looks[steps_ + 1] - looks[steps_];
    if (looks[steps_] >= held_until) {
      const double ease = seconds / (seconds + lag);
      const double turn = fastClamp(error * ease, -turn_rate * seconds, turn_rate * seconds);
      const double gain = cruise_ * seconds * (1 / kEvasionSpeedUpSeconds);
      error -= turn;
      heading = yawed(heading, turn);
      slope += (slopeOn(course, position.y, speed) - slope) * ease;
      speed += fastClamp(course.speed - speed, -gain, gain);
    } else if (steps_ > 0) {
      slope = slopeOn({heading, slope, speed, false}, position.y, speed);
    }
    const Vec3 end_velocity = (heading * std::sqrt(1 - slope * slope) + Vec3{0, slope, 0}) * speed;
    const Vec3 end = position + (velocity + end_velocity) * (seconds / 2);
    const double danger = dangerInStep(steps_, position, end);
    worst = std::max(worst, danger);
    sum += kLingerCost * danger * seconds;
    path_[steps_] = position = end;
    velocity = end_velocity;
  }
  return worst + sum;
}

double Rollout::dangerOfWish() {
  return follow({desired_.heading, 0, desired_.speed}, kCalmLagSeconds, nullptr, kInfinity);
}

double Rollout::dangerOf(const EvasionCourse& course, double most) {
  return follow(course, kEvasionLagSeconds, nullptr, most);
}

double Rollout::dangerAfter(const Knot& next, double most) {
  // A fish that comes up against the surface has to stop there, and has the fewest ways to go on.
  const double top = next.position.y + std::max(0.0, next.velocity().y * kHeldOffSeconds);
  const double cornered = kCrowdedCost * fastClamp((top - ceiling_) / fish_.size, 0, 1);
  return cornered + follow({desired_.heading, 0, desired_.speed}, kEvasionLagSeconds, &next, most - cornered);
}

double Rollout::costOfWalls() const {
  if (config_.obstacles.empty()) return 0;
  Vec3 from = now_.position;
  for (std::size_t step = 1; step < steps_; step += 2) {
    const Vec3 to = path_[step];
    if (length(to - now_.position) + radius_ > fish_.free_radius &&
        !config_.obstacles.isClear(from, to, config_.bodyRadius(fish_.size)))
      return (kCrowdedCost + kTouchCost) * (1 - lookout_.looks()[step - 1] / horizon_);
    from = to;
  }
  return 0;
}

}  // namespace jostle::school
