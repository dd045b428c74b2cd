// The part of Steering that follows the guide path, by pure pursuit: each fish makes for a point some way
// ahead of its own place on the path. That place only ever moves forward.
#include "base/tolerances.h"
#include "school/state/clamp.h"
#include "school/steering/steering.h"

namespace jostle::school {
namespace {

/// How far along a path a fish looks, in turning radii. With more it cuts corners, and with less it weaves.
constexpr double kPathLook = 3.2;
/// A fish keeps this share of its distance to the side of the path, or the school would narrow to a line. It
/// keeps the second share if an obstacle is turning it.
constexpr double kKeptAside = 0.8;
constexpr double kKeptAsideByWall = 0.3;
/// In one look a fish skips at most this many stretches of a path that are not in the water.
constexpr int kMostSkips = 16;

}  // namespace

Vec3 Steering::pathHeading(double along) const {
  return normalized(level(config_.path.at(along + span_ / 2) - config_.path.at(along - span_ / 2)));
}

double Steering::pathLook() const { return std::max(kPathLook * turn_radius_, 0.5 * span_); }

bool Steering::followsPath(const Fish& fish) const {
  const GuidePath& path = config_.path;
  return !path.empty() && config_.followsSchool(fish.id) &&
         (path.loops() || fish.route.along_path < path.length());
}

bool Steering::isOnPath(const Fish& fish, Vec3 position) const {
  return followsPath(fish) && length(level(position - config_.path.at(fish.route.along_path))) <
                                  3 * (lane_ + span_) + config_.radius();
}

/// In the first tick, puts a fish at its nearest place on the path. It looks only near the place at which the
/// school joins, so that all take the same branch of a path that crosses itself.
void Steering::joinPath(Fish& fish, Vec3 position) const {
  if (!path_start_) return;
  const double reach = 1.5 * length(level(position));
  fish.route.along_path = config_.path.nearestBetween(position, *path_start_ - reach, *path_start_ + reach);
}

/// Where the path ahead runs through land or a rock, moves the fish's place on to where it comes out.
void Steering::skipLand(Fish& fish, Vec3 position) const {
  for (int skip = 0; skip < kMostSkips && followsPath(fish); ++skip) {
    const Destination ahead =
        destinationAt(config_, config_.path.at(fish.route.along_path + pathLook()), time_, enclosed_);
    if (ahead.footing == Footing::kWater || isInSight(config_, position, ahead.point)) return;
    fish.route.along_path += pathLook() / 2;
  }
}

Steering::GroupGoal Steering::goalAlongPath(Fish& fish, const Knot& now) const {
  joinPath(fish, now.position);
  const GuidePath& path = config_.path;
  RouteState& route = fish.route;
  const Vec3 here = path.at(route.along_path);
  const Vec3 along = pathHeading(route.along_path + span_ / 4);
  const Vec3 off = level(now.position - here);
  const double stride = config_.tick * controls_.speed;
  // The place of a fish that is near the path always creeps on, so a hairpin or a steep part cannot hold it.
  double least = length(off) < lane_ + span_ ? 0.3 * stride : 0;
  // Where the path runs through water that the fish cannot reach, the place hurries on.
  const bool is_barred =
      route.leg == Leg::kDeadEnd && length(level(route.waypoint() - now.position)) < 2 * pathLook();
  if (is_barred) least = 3 * stride;
  if (is_barred || isOnPath(fish, now.position))
    route.along_path += std::clamp(dot(off, along) + stride, least, 3 * stride);
  if (!followsPath(fish)) return school_goal_;

  const double ahead = route.along_path + pathLook();
  const double kept = route.swerving ? kKeptAsideByWall : kKeptAside;
  const double aside = kept * fastClamp(dot(off, leftOf(along)), -lane_, lane_);
  const Vec3 pursued = path.at(ahead) + leftOf(pathHeading(ahead)) * aside;
  return {normalized(level(pursued - now.position)), now.position, 0, kMaxMagnitude, depthOf(here)};
}

}  // namespace jostle::school
