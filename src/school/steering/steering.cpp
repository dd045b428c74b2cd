// The school travels as a body: all fish head the way that its centre must go, and it starts to spin as
// it arrives. If each made for the target itself, a large school would crush together there.
#include "school/steering/steering.h"

#include "base/tolerances.h"
#include "school/state/clamp.h"

namespace jostle::school {
namespace {

constexpr double kLookSeconds = 0.35;
constexpr double kPressure = 0.55;
constexpr double kAlignment = 0.45;
constexpr double kMillLean = 2.6;
constexpr double kWander = 0.14;
/// The slowest that it swims behind a slow locator, and the fastest in a fright, as shares of its speed.
constexpr double kIdle = 0.55;
constexpr double kBolt = 1.5;
constexpr double kCalmSeconds = 1.2;
/// How far along a path a fish looks, in turning radii. Further, and it cuts corners; nearer, and it weaves.
constexpr double kPathLook = 3.2;
/// The most that a leap is aimed off a fish's heading, in radians.
constexpr double kWidestAim = 0.9;
/// In a mill a leap takes this share of the chord's angle. With all of it, leapers would cut across the rest.
constexpr double kMillAim = 0.6;
constexpr int kCoursePieces = 16;

Vec3 leftOf(Vec3 v) { return {v.z, 0, -v.x}; }
double ramp(double value, double from, double to) { return fastClamp((value - from) / (to - from), 0, 1); }

/// Like the sine of `turns`, for a third of the cost. `turns` is positive.
double wave(double turns) {
  const double x = 2 * (turns - static_cast<double>(static_cast<std::int64_t>(turns))) - 1;
  return 4 * x * (std::abs(x) - 1);
}

}  // namespace

Steering::Steering(const Config& config, const Tick& tick, const DensityField& density, Vec3 centre)
    : config_(config),
      time_(config.timeOf(tick.index)),
      controls_(config, time_),
      density_(density),
      turn_radius_(std::max(1.0, controls_.speed / config.settings.turn_rate)),
      lane_(std::max(1.0, 0.6 * config.radius())),
      span_(std::max(lane_, 1.5 * turn_radius_)),
      lead_{{1, 0, 0}, centre, 0, config.radius(), -config.start_depth} {
  if (!config.path.empty()) {
    lead_ = leadTo(config.path.at(config.path.length()), {}, config.path.at(config.path.length()),
                   config.radius());
  } else if (!config.target.times.empty()) {
    lead_ = leadTo(tick.target, tick.target_velocity, centre, config.radius());
  }
  for (const Repeller& repeller : config.repellers) {
    const Vec3 position = valueAt(repeller.position, time_);
    const Vec3 travel = position - valueAt(repeller.position, time_ - config.tick);
    const Vec3 coming =
        normalized(travel) * std::min(length(travel) * kLookSeconds / config.tick, repeller.radius);
    threats_.push_back({position, coming, repeller.radius, repeller.startle});
  }
}

Steering::GroupGoal Steering::leadTo(Vec3 target, Vec3 velocity, Vec3 centre, double radius) const {
  const Vec3 way = level(target - centre);
  const double range = std::max(0.6 * radius, 2.5 * turn_radius_);
  const double pull = ramp(length(way), 0.7 * range, 1.7 * range);
  const Vec3 escort = level(velocity) / std::max({controls_.speed, length(level(velocity)), 1e-9});
  const double swirl = (1 - pull) * (1 - ramp(length(escort), 0.15, 0.5));
  const double chase = ramp(length(way), 0, 1.7 * range) * (1 - swirl);
  const Vec3 drive = normalized(way) * chase + escort * (1 - 0.8 * pull);
  return {drive, lerp(centre, target, swirl), swirl, std::max(radius, 2 * turn_radius_ * swirl), target.y};
}

Vec3 Steering::pathHeading(double along) const {
  return normalized(level(config_.path.at(along + span_ / 2) - config_.path.at(along - span_ / 2)));
}

Steering::GroupGoal Steering::leadAlongPath(Fish& fish, const Knot& now) const {
  const GuidePath& path = config_.path;
  const Vec3 here = path.at(fish.along_path);
  const Vec3 along = pathHeading(fish.along_path + span_ / 4);
  const Vec3 off = level(now.position - here);
  const double stride = config_.tick * controls_.speed;
  // Near the path it always creeps on, so that a hairpin or a steep part cannot hold it.
  const double least = length(off) < lane_ + span_ ? 0.3 * stride : 0;
  if (isOnPath(fish, now.position))
    fish.along_path += std::clamp(dot(off, along) + stride, least, 3 * stride);
  if (!path.loops() && fish.along_path >= path.length()) return lead_;
  // It makes for a point ahead, in its own lane as long as that is near enough to the path.
  const double ahead = fish.along_path + std::max(kPathLook * turn_radius_, 0.5 * span_);
  const double aside = fastClamp(0.8 * dot(off, leftOf(along)), -0.8 * lane_, 0.8 * lane_);
  const Vec3 goal = path.at(ahead) + leftOf(pathHeading(ahead)) * aside;
  return {normalized(level(goal - now.position)), now.position, 0, kMaxMagnitude, here.y};
}

const Keys<Vec3>* Steering::ownTarget(const Fish& fish) const {
  const FishOverride* own = fish.overridden ? config_.overrideOf(fish.id) : nullptr;
  return own == nullptr || own->target.times.empty() ? nullptr : &own->target;
}

Steering::GroupGoal Steering::leadOf(Fish& fish, const Knot& now) const {
  if (const Keys<Vec3>* own = ownTarget(fish)) {
    const Vec3 target = valueAt(*own, time_);
    return leadTo(target, (target - valueAt(*own, time_ - config_.tick)) / config_.tick, now.position, 0);
  }
  return config_.path.empty() ? lead_ : leadAlongPath(fish, now);
}

void Steering::flee(Fish& fish, const Knot& now, Vec3& heading) const {
  double fright = std::max(0.0, fish.fright - config_.tick / kCalmSeconds);
  for (const Threat& threat : threats_) {
    const Vec3 off = now.position - threat.position;
    const double nearest = std::clamp(dot(off, threat.coming) / (lengthSq(threat.coming) + 1e-30), 0.0, 1.0);
    const Vec3 away = off - threat.coming * nearest;
    const double fear = 1 - ramp(length(away), 0.8 * threat.radius, 1.3 * threat.radius + turn_radius_);
    heading += normalized(level(away)) * (5 * fear * fear);
    const bool startled = threat.startle && length(away) < threat.radius;
    if (startled && fish.fright < 1) fish.urge = std::max(fish.urge, 0.0F);
    fright = std::max(fright, startled ? 1 : std::min(fear, 0.99));
  }
  fish.fright = static_cast<float>(fright);
}

DesiredMotion Steering::desiredMotion(Fish& fish, const Knot& now) const {
  const GroupGoal lead = leadOf(fish, now);
  const Vec3 nose = level(now.nose());
  const Vec3 off = level(now.position + now.velocity() * kLookSeconds - lead.centre);
  const double distance = length(off);
  const Vec3 outward = off / (distance + 1e-9);
  const double soft = 1.5 * turn_radius_ + 0.1 * lead.radius;
  const double strayed = ramp(distance, 0.9 * lead.radius, 0.9 * lead.radius + soft);
  const double eye = 1 - ramp(distance, 0.8 * turn_radius_, 1.6 * turn_radius_);

  Vec3 heading =
      lead.drive +
      leftOf(outward) * (lead.swirl * (1 - ramp(distance, lead.radius + soft, lead.radius + 3 * soft)));
  // Fish lag behind their turns and leap along the tangent, so they would all drift out to the rim.
  const double lean = (kMillLean * turn_radius_ / std::max(distance, 5 * turn_radius_) + 0.12) *
                      ramp(distance, turn_radius_, 4 * turn_radius_);
  heading +=
      outward * (lead.swirl * (eye - lean - 0.6 * strayed) - 0.6 * config_.settings.cohesion * strayed);
  const DensityField::DensitySample density = density_.at(anchorOf(now, config_.tick));
  heading += density.push * (kPressure / std::max(1.0, length(density.push) / 2)) +
             density.heading * (kAlignment * config_.settings.alignment);
  const double age = time_ - config_.start_time;
  const double own_time = age * (1 + 0.3 * fish.mood) + 50 * (1 + fish.spring);
  heading += nose * 0.15 + leftOf(nose) * (kWander * (wave(own_time / 2.9) + 0.6 * wave(own_time / 7.3)));
  if (!threats_.empty() || fish.fright > 0) flee(fish, now, heading);

  // Those behind press on and those ahead ease off, within their share, so the school does not string out.
  const double lag =
      -dot(outward, nose) * ramp(distance, 0.4 * lead.radius, 1.3 * lead.radius + 2) * (1 - lead.swirl);
  const double effort = 0.55 * fish.pace + 0.3 * wave(own_time / 5.1) +
                        1.2 * config_.settings.cohesion * lag + 1.5 * dot(density.push, nose);
  const FishOverride* own = fish.overridden ? config_.overrideOf(fish.id) : nullptr;
  const double speed = own != nullptr && own->speed
                           ? *own->speed
                           : controls_.speed * (1 + config_.settings.variation * fastClamp(effort, -1, 1));
  const double hurry = std::clamp(length(lead.drive) + lead.swirl, kIdle, 1.0);

  const double top = config_.ceiling() - 0.35;
  const double middle = std::min({lead.height, -config_.depth - config_.water.crest(), top});
  const double band = std::min(top - middle, 0.75 * config_.depth);
  return {normalized(heading), speed * (hurry + (kBolt - hurry) * fish.fright),
          middle + band * (0.85 * fish.level + 0.15 * wave(own_time / 11))};
}

bool Steering::isOnPath(const Fish& fish, Vec3 position) const {
  const GuidePath& path = config_.path;
  return !path.empty() && ownTarget(fish) == nullptr && (path.loops() || fish.along_path < path.length()) &&
         length(level(position - path.at(fish.along_path))) < 3 * (lane_ + span_) + config_.radius();
}

double Steering::turnForLeap(const Fish& fish, const Knot& now, double rise, double rest) const {
  const auto turnToward = [&](Vec3 goal) {
    const Vec3 pivot = now.position + normalized(level(now.nose())) * (rise / 2);
    return fastClamp(yawBetween(now.nose(), goal - pivot), -kWidestAim, kWidestAim);
  };
  if (isOnPath(fish, now.position)) {
    const double here = fish.along_path - config_.tick * controls_.speed;
    const double there = here + rise + rest;
    const double aside = dot(now.position - config_.path.at(here), leftOf(pathHeading(here)));
    return turnToward(config_.path.at(there) + leftOf(pathHeading(there)) * fastClamp(aside, -lane_, lane_));
  }
  Fish unchanged = fish;
  const GroupGoal lead = leadOf(unchanged, now);
  if (lead.swirl == 0) return 0;
  const Vec3 off = level(now.position - lead.centre);
  return kMillAim * lead.swirl * turnToward(lead.centre + yawed(off, (rise + rest) / (length(off) + 1e-9)));
}

bool Steering::keepsCourse(Fish& fish, Trajectory leap) const {
  if (!isOnPath(fish, leap.front().position)) return true;
  const double stride = 1.5 * length(level(leap.back().position - leap.front().position)) / kCoursePieces;
  const double first = fish.along_path - 2 * stride;
  std::array<Vec3, kCoursePieces + 1> course;
  for (int k = 0; k <= kCoursePieces; ++k) course[k] = level(config_.path.at(first + k * stride));

  const auto distanceOf = [&](const Knot& knot) {
    double least = kInfinity;
    for (int k = 0; k < kCoursePieces; ++k) {
      const Vec3 piece = course[k + 1] - course[k];
      const Vec3 off = level(knot.position) - course[k];
      const double share = fastClamp(dot(off, piece) / (lengthSq(piece) + 1e-30), 0, 1);
      if (const double distance = length(off - piece * share); distance < least) {
        least = distance;
        fish.along_path = first + (k + share) * stride;
      }
    }
    return least;
  };
  // One that has waited long grows less particular, or a path that is all corners would see no leaps.
  const double late = std::max(0.0F, fish.urge);
  const double allowed = std::max(lane_, distanceOf(leap.front())) + 0.5 + 1.5 * late * late;
  double widest = 0;
  for (std::size_t part = 1; part <= 4; ++part)
    widest = std::max(widest, distanceOf(leap[(leap.size() - 1) * part / 4]));
  return widest <= allowed;
}

}  // namespace jostle::school
