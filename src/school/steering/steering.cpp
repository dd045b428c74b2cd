// The steering behaviours, and their sum.
//
// The school travels as a body. All fish head the way that its centre must go, and it starts to spin as it
// arrives. If each fish made for the target itself, a large school would crush together there.
#include "school/steering/steering.h"

#include "base/tolerances.h"
#include "school/state/clamp.h"
#include "school/state/spine.h"

namespace jostle::school {
namespace {

/// Fish steer by where they, and any repeller, will be this much later.
constexpr double kLookSeconds = 0.35;

// These are the weights of the behaviours, beside 1 for the group's drive.
constexpr double kCohesionWeight = 0.6;
constexpr double kSpacingWeight = 0.55;
constexpr double kAlignmentWeight = 0.45;
constexpr double kStraightOnWeight = 0.15;
constexpr double kWanderWeight = 0.14;
constexpr double kFleeWeight = 5;
/// How hard a milling fish leans toward the centre.
constexpr double kMillLean = 2.6;

/// The slowest that a fish swims behind a slow locator, and the fastest in a fright, as shares of its speed.
constexpr double kIdleSpeed = 0.55;
constexpr double kBoltSpeed = 1.5;
constexpr double kCalmSeconds = 1.2;
/// A fright of 1 means that the fish has been startled, so fear alone stops short of it.
constexpr double kMaxFear = 0.99;

/// A fish that must be at the height of its waypoint means to get there in this share of the way.
constexpr double kHeldLineShare = 0.6;
/// However few and slow its fish, a school's mill has this radius, so that they do not swim nose to tail.
constexpr double kLeastMillRadius = 4;
/// Leaps throw fish outward, so at this leap rate their orbits are half as wide.
constexpr double kOrbitLeapRate = 0.2;

/// A school is strung out when this share of its fish cannot swim straight to the target.
constexpr double kStrungOutShare = 0.1;

// The periods, in seconds, of the slow swings that keep a fish from looking driven. They share no rhythm.
constexpr double kQuickWanderSeconds = 2.9;
constexpr double kSlowWanderSeconds = 7.3;
constexpr double kSurgeSeconds = 5.1;
constexpr double kBobSeconds = 11;
constexpr double kOrbitSeconds = 37;

/// Rises linearly from 0 at `from` to 1 at `to`, and is flat beyond them.
double linearStep(double value, double from, double to) {
  return fastClamp((value - from) / (to - from), 0, 1);
}

/// Stands in for the sine of a positive number of turns, at a third of the cost.
double parabolicSine(double turns) {
  const double x = 2 * (turns - static_cast<double>(static_cast<std::int64_t>(turns))) - 1;
  return 4 * x * (std::abs(x) - 1);
}

/// Returns a pull to keep straight on, with a slow swing from side to side.
Vec3 wander(Vec3 nose, double own_time) {
  const double swing =
      parabolicSine(own_time / kQuickWanderSeconds) + 0.6 * parabolicSine(own_time / kSlowWanderSeconds);
  return nose * kStraightOnWeight + leftOf(nose) * (kWanderWeight * swing);
}

/// Makes a fish climb or dive to the height of its waypoint, whatever depth it would choose.
void holdLine(const Fish& fish, const Knot& now, DesiredMotion& desired) {
  const Vec3 way = fish.route.waypoint() - now.position;
  desired.height = now.position.y;
  desired.slope = way.y / std::max(kHeldLineShare * length(way), 2.0 * fish.size);
}

}  // namespace

Steering::Steering(const Config& config, const Tick& tick, const DensityField& density,
                   const Formation& formation, Vec3 centre)
    : config_(config),
      time_(config.timeOf(tick.index)),
      controls_(config, time_),
      density_(density),
      formation_(formation),
      turn_radius_(std::max(1.0, controls_.speed / config.settings.turn_rate)),
      lane_(std::max(1.0, 0.6 * config.radius())),
      span_(std::max(lane_, 1.5 * turn_radius_)),
      widest_orbit_(kOrbitLeapRate / (kOrbitLeapRate + controls_.leap_rate)),
      centre_(centre),
      // With a path, the school's goal is for the fish that have come to its end.
      target_(config.path.empty() ? tick.target : config.path.at(config.path.length())),
      target_velocity_(config.path.empty() ? tick.target_velocity : Vec3{}),
      school_goal_(
          goalToward(target_, target_velocity_, config.path.empty() ? centre : target_, config.radius())),
      scatter_(scatteringReach(config, controls_)) {
  if (!config.path.empty() && tick.index == 0) path_start_ = config.path.nearest({});
  if (!config.obstacles.empty()) surveyObstacles(tick);
  for (const Repeller& repeller : config.repellers) {
    const Vec3 position = valueAt(repeller.position, time_);
    const Vec3 travel = position - valueAt(repeller.position, time_ - config.tick);
    const Vec3 coming =
        normalized(travel) * std::min(length(travel) * kLookSeconds / config.tick, repeller.radius);
    threats_.push_back({position, coming, repeller.radius, repeller.startle});
  }
}

/// Fits the school's goal to the obstacles. Its mill stands off from walls, and only the fish that can swim
/// straight to it count toward its centre.
void Steering::surveyObstacles(const Tick& tick) {
  enclosed_ = isEnclosed(config_, tick.knots[tick.fish[0].first_knot].position);
  destination_ = destinationAt(config_, target_, time_, enclosed_);
  mill_centre_ = destination_.footing == Footing::kWater
                     ? roomyCentre(config_, destination_.point, millRadius(config_.radius()) + 1)
                     : destination_.point;
  Vec3 sum;
  double followers = 0;
  double direct = 0;
  for (const Fish& fish : tick.fish) {
    if (!config_.followsSchool(fish.id)) continue;
    ++followers;
    if (fish.route.leg != Leg::kDirect) continue;
    ++direct;
    sum += tick.knots[fish.first_knot].position;
  }
  // While all swim straight the centre stays as it is to the bit, so a distant rock changes no take.
  const Vec3 direct_centre = direct > 0 && direct < followers ? sum / direct : centre_;
  const Vec3 centre = config_.path.empty() ? direct_centre : mill_centre_;
  const double depth = school_goal_.depth;
  school_goal_ = goalToward(mill_centre_, target_velocity_, centre, config_.radius());
  school_goal_.depth = depth;
  strung_out_ = linearStep(followers - direct, 0, kStrungOutShare * followers + 1e-9);
}

double Steering::depthOf(Vec3 point) const { return config_.water.bandAt(point, time_).middle - point.y; }

/// `radius` is that of the school, or 0 for a fish on its own.
double Steering::millRadius(double radius) const {
  return std::max({radius, 2 * turn_radius_, radius > 0 ? kLeastMillRadius : 0});
}

/// A group chases a far target, escorts a near one that moves, and mills round a near one that stands still.
Steering::GroupGoal Steering::goalToward(Vec3 target, Vec3 velocity, Vec3 centre, double radius) const {
  const Vec3 way = level(target - centre);
  const double arrival = std::max(0.6 * radius, 2.5 * turn_radius_);  // the distance that counts as near
  const double remote = linearStep(length(way), 0.7 * arrival, 1.7 * arrival);
  const Vec3 escort = level(velocity) / std::max({controls_.speed, length(level(velocity)), 1e-9});
  const double swirl = (1 - remote) * (1 - linearStep(length(escort), 0.15, 0.5));
  const double chase = linearStep(length(way), 0, 1.7 * arrival) * (1 - swirl);
  const Vec3 drive = normalized(way) * chase + escort * (1 - 0.8 * remote);
  return {drive, lerp(centre, target, swirl), swirl, std::max(radius, millRadius(radius) * swirl),
          depthOf(target)};
}

/// A fish's own target outranks the path, which outranks the school's target.
Steering::GroupGoal Steering::goalInOpenWater(Fish& fish, const Knot& now) const {
  if (const Keys<Vec3>* own = config_.ownTarget(fish.id))
    return goalToward(valueAt(*own, time_), velocityOf(*own), now.position, 0);
  if (!config_.path.empty()) return goalAlongPath(fish, now);
  return scatter_ ? goalOfFlier(fish, now) : school_goal_;
}

/// Among obstacles a fish goes by its waypoint.
Steering::GroupGoal Steering::goalOf(Fish& fish, const Knot& now) const {
  GroupGoal goal = goalInOpenWater(fish, now);
  const RouteState& route = fish.route;
  if (route.leg == Leg::kDirect && strung_out_ == 0) return goal;

  const bool in_school = config_.followsSchool(fish.id) && !followsPath(fish);
  const double radius = in_school ? config_.radius() : 0;
  // A fish that is on its own starts to circle when it comes to the rim of the mill.
  const auto arriveAt = [&](Vec3 target, Vec3 velocity) {
    const Vec3 off = level(now.position - target);
    const Vec3 nearest = target + normalized(off) * std::max(0.0, length(off) - 0.7 * radius);
    return goalToward(target, velocity, nearest, radius);
  };
  const double depth = goal.depth;
  if (route.leg == Leg::kDeadEnd) {
    goal = arriveAt(route.waypoint(), {});
  } else if (route.leg == Leg::kDetour) {
    goal = {normalized(level(route.waypoint() - now.position)), centre_, 0, radius, depth};
  } else if (in_school) {
    // The way from the school's centre means little to fish that come round a corner one by one.
    const GroupGoal own = arriveAt(mill_centre_, target_velocity_);
    const double share = strung_out_ * (1 - goal.swirl);
    goal.drive = lerp(goal.drive, own.drive, share);
    goal.centre = lerp(goal.centre, mill_centre_, share * own.swirl);
    goal.swirl += (own.swirl - goal.swirl) * share;
  } else {
    return goal;
  }
  goal.depth = depth;
  // A fish does not try to keep with a school that is behind a wall.
  if (goal.swirl == 0 && !(in_school && route.sees_school && config_.path.empty()))
    goal.radius = kMaxMagnitude;
  return goal;
}

Errand Steering::errandOf(Fish& fish, Vec3 position, double furthest) const {
  joinPath(fish, position);
  if (followsPath(fish)) skipLand(fish, position);
  const Keys<Vec3>* own = config_.ownTarget(fish.id);
  const bool on_path = followsPath(fish);
  const Vec3 target = own != nullptr ? valueAt(*own, time_)
                      : on_path      ? config_.path.at(fish.route.along_path + pathLook())
                                     : target_;
  const bool is_school = own == nullptr && !on_path;
  const double depth = depthOf(target);
  const WaterBand water = config_.water.bandAt(position, time_);
  Errand errand{destination_, desiredHeight(fish, depth, water),
                on_path ? 0 : millRadius(is_school ? config_.radius() : 0) + 1, is_school};
  if (const Vec3 way = level(target - position); length(way) > furthest) {
    const Vec3 place = level(position) + normalized(way) * furthest;
    errand.goal = destinationAt(config_, place + Vec3{0, depthOf(place) - depth, 0}, time_, enclosed_);
  } else if (!is_school) {
    errand.goal = destinationAt(config_, target, time_, enclosed_);
  }
  return errand;
}

/// Returns the pull along the group's way, round its mill, and back toward it for a fish that has strayed.
inline Vec3 Steering::followGroup(const GroupGoal& goal, const PlaceInGroup& place) const {
  const double distance = place.distance;
  const double rim = 1.5 * turn_radius_ + 0.1 * goal.radius;  // the width over which the group's edge fades
  const double strayed = linearStep(distance, 0.9 * goal.radius, 0.9 * goal.radius + rim);
  const double circling = goal.swirl * (1 - linearStep(distance, goal.radius + rim, goal.radius + 3 * rim));
  // No fish can turn tightly enough to circle in the eye of a mill, so that pushes them out.
  const double in_eye = 1 - linearStep(distance, 0.8 * turn_radius_, 1.6 * turn_radius_);
  // Fish lag behind their turns and leap along the tangent. Unless they lean in, all drift out to the rim.
  // Each leans only outside an orbit of its own, or a school that seldom leaps would shrink to a ring.
  const double orbit = std::max(turn_radius_, place.orbit * goal.radius);
  const double lean = (kMillLean * turn_radius_ / std::max(distance, 5 * turn_radius_) + 0.12) *
                      fastClamp((distance - orbit) / (3 * turn_radius_), -0.2, 1);
  const double outward = goal.swirl * (in_eye - lean - kCohesionWeight * strayed) -
                         kCohesionWeight * config_.settings.cohesion * strayed;
  return goal.drive + leftOf(place.outward) * (circling * config_.circling()) + place.outward * outward;
}

/// Adds a pull away from the way that each repeller is about to go, and updates the fish's fright.
void Steering::flee(Fish& fish, const Knot& now, DesiredMotion& desired) const {
  Vec3 heading = desired.heading;
  double fright = std::max(0.0, fish.fright - config_.tick / kCalmSeconds);
  for (const Threat& threat : threats_) {
    const Vec3 away = offsetFromSegment(now.position - threat.position, threat.coming);
    const double fear = 1 - linearStep(length(away), 0.8 * threat.radius, 1.3 * threat.radius + turn_radius_);
    heading += normalized(level(away)) * (kFleeWeight * fear * fear);
    const bool startled = threat.startle && length(away) < threat.radius;
    if (startled && fish.fright < 1) fish.urge = std::max(fish.urge, 0.0F);
    fright = std::max(fright, startled ? 1 : std::min(fear, kMaxFear));
  }
  fish.fright = static_cast<float>(fright);
  desired.heading = normalized(heading);
}

/// An `effort` from -1 to 1 spans the speeds that the school's variation allows.
inline double Steering::desiredSpeed(const Fish& fish, const GroupGoal& goal, double effort) const {
  const FishOverride* own = config_.overrideOf(fish.id);
  const double speed = own != nullptr && own->speed
                           ? *own->speed
                           : controls_.speed * (1 + config_.settings.variation * fastClamp(effort, -1, 1));
  const double hurry = std::clamp(length(goal.drive) + goal.swirl, kIdleSpeed, 1.0);
  return speed * (hurry + (kBoltSpeed - hurry) * fish.fright);
}

/// Each fish has a clock with a rate and a start of its own, so that no two swing in step.
inline double Steering::ownTime(const Fish& fish) const {
  return (time_ - config_.start_time) * (1 + 0.3 * fish.mood_trait) + 50 * (1 + fish.height_trait);
}

/// Each fish has a level of its own in a band round the school's depth, and bobs slowly about that level.
inline double Steering::desiredHeight(const Fish& fish, double depth, const WaterBand& water) const {
  const double top = water.low - kLeastCruiseDepth;
  const double middle = std::min({water.middle - depth, water.low - config_.depth, top});
  // A school that is asked to be thicker than the water above it allows reaches further down instead.
  const double half = config_.halfThickness();
  const double centre = config_.settings.thickness.value_or(0) > 0 ? std::min(middle, top - half) : middle;
  const double band = std::min(top - centre, half);
  return centre + band * (0.85 * fish.depth_trait + 0.15 * parabolicSine(ownTime(fish) / kBobSeconds));
}

DesiredMotion Steering::desiredMotion(Fish& fish, const Knot& now) const {
  const GroupGoal goal = goalOf(fish, now);
  const Vec3 nose = level(now.nose());
  const Vec3 off = level(now.position + now.velocity() * kLookSeconds - goal.centre);
  const double distance = length(off);
  const DensityField::DensitySample crowd = density_.at(anchorOf(now, config_.tick));
  const double own_time = ownTime(fish);
  const double orbit = widest_orbit_ * (0.55 + 0.45 * parabolicSine(own_time / kOrbitSeconds));
  const PlaceInGroup place{off / (distance + 1e-9), distance, orbit};

  // Go with the group, and stay with it.
  Vec3 heading = followGroup(goal, place);
  // Make for thinner water, and head the way that the neighbours do.
  heading += crowd.push * (kSpacingWeight / std::max(1.0, length(crowd.push) / 2)) +
             crowd.heading * (kAlignmentWeight * config_.settings.alignment);
  // Wander a little.
  heading += wander(nose, own_time);

  // Those behind press on and those ahead ease off, so that the school does not string out.
  const double lag = -dot(place.outward, nose) *
                     linearStep(distance, 0.4 * goal.radius, 1.3 * goal.radius + 2) * (1 - goal.swirl);
  const double effort = 0.55 * fish.speed_trait + 0.3 * parabolicSine(own_time / kSurgeSeconds) +
                        1.2 * config_.settings.cohesion * lag + 1.5 * dot(crowd.push, nose);
  const WaterBand water = config_.water.bandAt(now.position, time_);
  DesiredMotion desired{normalized(heading), desiredSpeed(fish, goal, effort),
                        desiredHeight(fish, goal.depth, water), water.low};
  if (fish.route.holds_line) holdLine(fish, now, desired);

  // Take the school's shape, if it has one.
  if (formation_.isActive() && config_.followsSchool(fish.id))
    formation_.steer(fish, now, desired, goal.drive);
  // Flee from repellers.
  if (!threats_.empty() || fish.fright > 0) flee(fish, now, desired);
  return desired;
}

}  // namespace jostle::school
