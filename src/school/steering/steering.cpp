// The steering behaviours, and their sum.
//
// The school travels as a body. All fish head the way that its centre must go, and it starts to spin as it
// arrives. If each fish made for the target itself, a large school would crush together there.
#include "school/steering/steering.h"

#include "base/tolerances.h"
#include "school/state/clamp.h"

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

/// How far along a path a fish looks, in turning radii. With more it cuts corners, and with less it weaves.
constexpr double kPathLook = 3.2;

// The periods, in seconds, of the slow swings that keep a fish from looking driven. They share no rhythm.
constexpr double kQuickWanderSeconds = 2.9;
constexpr double kSlowWanderSeconds = 7.3;
constexpr double kSurgeSeconds = 5.1;
constexpr double kBobSeconds = 11;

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
      school_goal_(goalToward(tick.target, tick.target_velocity, centre, config.radius())) {
  if (!config.path.empty()) {
    // This goal is for the fish that have come to the end of an open path.
    const Vec3 end = config.path.at(config.path.length());
    school_goal_ = goalToward(end, {}, end, config.radius());
  }
  for (const Repeller& repeller : config.repellers) {
    const Vec3 position = valueAt(repeller.position, time_);
    const Vec3 travel = position - valueAt(repeller.position, time_ - config.tick);
    const Vec3 coming =
        normalized(travel) * std::min(length(travel) * kLookSeconds / config.tick, repeller.radius);
    threats_.push_back({position, coming, repeller.radius, repeller.startle});
  }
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
  return {drive, lerp(centre, target, swirl), swirl, std::max(radius, 2 * turn_radius_ * swirl), target.y};
}

Vec3 Steering::pathHeading(double along) const {
  return normalized(level(config_.path.at(along + span_ / 2) - config_.path.at(along - span_ / 2)));
}

bool Steering::isOnPath(const Fish& fish, Vec3 position) const {
  const GuidePath& path = config_.path;
  return !path.empty() && ownTarget(fish) == nullptr &&
         (path.loops() || fish.route.along_path < path.length()) &&
         length(level(position - path.at(fish.route.along_path))) < 3 * (lane_ + span_) + config_.radius();
}

/// Follows the path by pure pursuit: each fish makes for a point some way ahead of its own place on the path.
Steering::GroupGoal Steering::goalAlongPath(Fish& fish, const Knot& now) const {
  const GuidePath& path = config_.path;
  const Vec3 here = path.at(fish.route.along_path);
  const Vec3 along = pathHeading(fish.route.along_path + span_ / 4);
  const Vec3 off = level(now.position - here);
  const double stride = config_.tick * controls_.speed;
  // The place of a fish that is near the path always creeps on, so a hairpin or a steep part cannot hold it.
  const double least = length(off) < lane_ + span_ ? 0.3 * stride : 0;
  if (isOnPath(fish, now.position))
    fish.route.along_path += std::clamp(dot(off, along) + stride, least, 3 * stride);
  if (!path.loops() && fish.route.along_path >= path.length()) return school_goal_;
  // The fish keeps most of its distance to the side, or the school would narrow to a line.
  const double ahead = fish.route.along_path + std::max(kPathLook * turn_radius_, 0.5 * span_);
  const double aside = fastClamp(0.8 * dot(off, leftOf(along)), -0.8 * lane_, 0.8 * lane_);
  const Vec3 pursued = path.at(ahead) + leftOf(pathHeading(ahead)) * aside;
  return {normalized(level(pursued - now.position)), now.position, 0, kMaxMagnitude, here.y};
}

const Keys<Vec3>* Steering::ownTarget(const Fish& fish) const {
  const FishOverride* own = config_.overrideOf(fish.id);
  return own == nullptr || own->target.times.empty() ? nullptr : &own->target;
}

/// A fish's own target outranks the path, which outranks the school's target.
Steering::GroupGoal Steering::goalOf(Fish& fish, const Knot& now) const {
  if (const Keys<Vec3>* own = ownTarget(fish)) {
    const Vec3 target = valueAt(*own, time_);
    return goalToward(target, (target - valueAt(*own, time_ - config_.tick)) / config_.tick, now.position, 0);
  }
  return config_.path.empty() ? school_goal_ : goalAlongPath(fish, now);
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
  const double lean = (kMillLean * turn_radius_ / std::max(distance, 5 * turn_radius_) + 0.12) *
                      linearStep(distance, turn_radius_, 4 * turn_radius_);
  const double outward = goal.swirl * (in_eye - lean - kCohesionWeight * strayed) -
                         kCohesionWeight * config_.settings.cohesion * strayed;
  return goal.drive + leftOf(place.outward) * (circling * config_.circling()) + place.outward * outward;
}

/// Adds a pull away from the way that each repeller is about to go, and updates the fish's fright.
void Steering::flee(Fish& fish, const Knot& now, DesiredMotion& desired) const {
  Vec3 heading = desired.heading;
  double fright = std::max(0.0, fish.fright - config_.tick / kCalmSeconds);
  for (const Threat& threat : threats_) {
    const Vec3 off = now.position - threat.position;
    const double nearest = std::clamp(dot(off, threat.coming) / (lengthSq(threat.coming) + 1e-30), 0.0, 1.0);
    const Vec3 away = off - threat.coming * nearest;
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

/// Each fish has a level of its own in a band round the school's depth, and bobs slowly about that level.
inline double Steering::desiredHeight(const Fish& fish, const GroupGoal& goal, const WaterBand& water,
                                      double own_time) const {
  const double top = water.low - kLeastCruiseDepth;
  const double middle = std::min({goal.height, water.low - config_.depth, top});
  // A school that is asked to be thicker than the water above it allows reaches further down instead.
  const double half = config_.halfThickness();
  const double centre = config_.settings.thickness.value_or(0) > 0 ? std::min(middle, top - half) : middle;
  const double band = std::min(top - centre, half);
  return centre + band * (0.85 * fish.depth_trait + 0.15 * parabolicSine(own_time / kBobSeconds));
}

DesiredMotion Steering::desiredMotion(Fish& fish, const Knot& now) const {
  const GroupGoal goal = goalOf(fish, now);
  const Vec3 nose = level(now.nose());
  const Vec3 off = level(now.position + now.velocity() * kLookSeconds - goal.centre);
  const double distance = length(off);
  const PlaceInGroup place{off / (distance + 1e-9), distance};
  const DensityField::DensitySample crowd = density_.at(anchorOf(now, config_.tick));
  // Each fish has a clock with a rate and a start of its own, so that no two swing in step.
  const double own_time =
      (time_ - config_.start_time) * (1 + 0.3 * fish.mood_trait) + 50 * (1 + fish.height_trait);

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
                        desiredHeight(fish, goal, water, own_time), water.low};

  // Take the school's shape, if it has one.
  if (formation_.isActive() && ownTarget(fish) == nullptr) formation_.steer(fish, now, desired);
  // Flee from repellers.
  if (!threats_.empty() || fish.fright > 0) flee(fish, now, desired);
  return desired;
}

}  // namespace jostle::school
