// The part of Steering that keeps leaps on course. A leap is straight as seen from above, so on a path or in
// a mill it is aimed along the chord of the curve that the fish would have swum. Fish whose flights scatter
// the school turn back to the locator after each, and aim the next one at it.
#include "school/state/clamp.h"
#include "school/state/spine.h"
#include "school/steering/steering.h"

namespace jostle::school {
namespace {

/// The most that a leap is aimed off a fish's heading, in radians.
constexpr double kWidestAim = 0.9;
/// In a mill a leap takes this share of the chord's angle. With all of it, leapers would cut across the rest.
constexpr double kMillAim = 0.6;
/// The path under a leap is cut into this many straight pieces, and compared with the leap at a few points.
constexpr int kCoursePieces = 16;
constexpr std::size_t kCourseChecks = 4;
/// A flight may end further from home than the best one would by the home's width, or by this share of its
/// own length if that is more.
constexpr double kFlightSlack = 0.15;
/// A flier makes for home by itself, unless it is within this share of the home's radius.
constexpr double kHomeCore = 0.7;

}  // namespace

/// Returns nothing unless flights scatter the school, or if something other than a locator leads the fish.
std::optional<Steering::Home> Steering::homeOf(const Fish& fish) const {
  if (!scatter_ || fish.route.leg != Leg::kDirect || followsPath(fish)) return {};
  if (const Keys<Vec3>* own = config_.ownTarget(fish.id))
    return Home{valueAt(*own, time_), level(velocityOf(*own)), millRadius(0)};
  if (formation_.isActive()) return {};
  return Home{config_.obstacles.empty() ? target_ : mill_centre_, level(target_velocity_),
              millRadius(config_.radius())};
}

/// The centre of a scattered school says nothing of where one fish should go. So once the fish or the school
/// is within a flight of the locator, the fish steers by the locator alone.
Steering::GroupGoal Steering::goalOfFlier(const Fish& fish, const Knot& now) const {
  const std::optional<Home> home = homeOf(fish);
  if (!home || !scatter_) return school_goal_;
  const Vec3 off = level(now.position - home->point);
  if (std::min(length(off), length(level(centre_ - home->point))) > scatter_->whole() + home->radius)
    return school_goal_;
  Vec3 outside = normalized(off) * std::max(0.0, length(off) - kHomeCore * home->radius);
  // A fish that is ahead of a faster locator lets it catch up. If it turned back, it would be left behind.
  if (length(home->velocity) > controls_.speed && dot(outside, home->velocity) > 0)
    outside = across(outside, normalized(home->velocity));
  GroupGoal goal = goalToward(home->point, home->velocity, home->point + outside, config_.radius());
  goal.centre = home->point;
  goal.depth = school_goal_.depth;
  return goal;
}

/// The best flight heads straight for where home will be when it ends. A frightened fish may fly any way.
bool Steering::keepsNearHome(const Fish& fish, Trajectory leap) const {
  const std::optional<Home> home = homeOf(fish);
  if (!home || fish.fright > 0) return true;
  const Vec3 from = level(leap.front().position - home->point);
  const Vec3 flight = level(leap.back().position - leap.front().position);
  const Vec3 drift = home->velocity * (static_cast<double>(leap.size() - 1) * config_.tick);
  const double miss = length(from + flight - drift);
  const double slack = std::max(2 * home->radius, kFlightSlack * length(flight));
  return miss <= std::abs(length(from - drift) - length(flight)) + slack;
}

double Steering::turnForLeap(const Fish& fish, const Knot& now, double rise, double rest) const {
  const auto turnToward = [&](Vec3 landing) {
    // Turning all through the rise comes to about the same as turning at once in the middle of it.
    const Vec3 pivot = now.position + normalized(level(now.nose())) * (rise / 2);
    return fastClamp(yawBetween(now.nose(), landing - pivot), -kWidestAim, kWidestAim);
  };
  if (fish.route.leg == Leg::kDetour) return turnToward(fish.route.waypoint());
  if (isOnPath(fish, now.position)) {
    const double here = fish.route.along_path - config_.tick * controls_.speed;
    const double there = here + rise + rest;
    const double aside = dot(now.position - config_.path.at(here), leftOf(pathHeading(here)));
    return turnToward(config_.path.at(there) + leftOf(pathHeading(there)) * fastClamp(aside, -lane_, lane_));
  }
  if (const std::optional<Home> home = homeOf(fish); home && scatter_ && fish.fright == 0) {
    // Each fish aims at its own side of home, or all their flights would cross there.
    const Vec3 way = level(home->point + home->velocity * scatter_->seconds - now.position);
    if (length(way) > home->radius && length(way) < 2 * scatter_->whole())
      return turnToward(now.position + way + leftOf(normalized(way)) * (home->radius * fish.depth_trait));
  }
  Fish scratch = fish;  // goalOf would move the fish's own place along the path
  const GroupGoal goal = goalOf(scratch, now);
  if (goal.swirl == 0) return 0;
  const Vec3 off = level(now.position - goal.centre);
  const double angle = config_.circling() * (rise + rest) / (length(off) + 1e-9);
  return kMillAim * goal.swirl * turnToward(goal.centre + yawed(off, angle));
}

/// A fish does not leap over a wall or a bank, or past a corner of its route, or to land facing a wall.
bool Steering::keepsToWater(const Fish& fish, Trajectory leap) const {
  const Vec3 from = leap.front().position;
  const Vec3 to = leap.back().position;
  const Vec3 way = level(to - from);
  if (fish.route.leg == Leg::kDetour && length(level(fish.route.waypoint() - from)) < length(way))
    return false;
  const auto underSurface = [&](Vec3 point) {
    return level(point) + Vec3{0, config_.water.bandAt(point, time_).low - config_.bodyRadius(), 0};
  };
  const Vec3 start = underSurface(from);
  return isVertical(way) || (!config_.obstacles.castRay(start, underSurface(to) - start, 1) &&
                             !config_.obstacles.castRay(to, normalized(way), fish.size + turn_radius_));
}

bool Steering::keepsCourse(Fish& fish, Trajectory leap) const {
  JOSTLE_ASSERT(!leap.empty());
  if (!config_.obstacles.empty() && !keepsToWater(fish, leap)) return false;
  if (!isOnPath(fish, leap.front().position)) return keepsNearHome(fish, leap);
  // The pieces start a little behind the fish. They are half as long again as the leap, since paths wind.
  const double stride = 1.5 * length(level(leap.back().position - leap.front().position)) / kCoursePieces;
  const double first = fish.route.along_path - 2 * stride;
  std::array<Vec3, kCoursePieces + 1> course;
  for (int k = 0; k <= kCoursePieces; ++k) course[k] = level(config_.path.at(first + k * stride));

  // This moves the fish's place to the point of the path nearest a knot, and returns how near that is.
  const auto projectOnPath = [&](const Knot& knot) {
    double least = kInfinity;
    for (int k = 0; k < kCoursePieces; ++k) {
      const Vec3 piece = course[k + 1] - course[k];
      const Vec3 off = level(knot.position) - course[k];
      const double share = nearestShare(off, piece);
      if (const double distance = length(off - piece * share); distance < least) {
        least = distance;
        fish.route.along_path = first + (k + share) * stride;
      }
    }
    return least;
  };
  // A fish that has waited long may stray further, or a path that is all corners would see no leaps.
  const double late = std::max(0.0F, fish.urge);
  const double allowed = std::max(lane_, projectOnPath(leap.front())) + 0.5 + 1.5 * late * late;
  double widest = 0;
  for (std::size_t check = 1; check <= kCourseChecks; ++check)
    widest = std::max(widest, projectOnPath(leap[(leap.size() - 1) * check / kCourseChecks]));
  return widest <= allowed;
}

}  // namespace jostle::school
