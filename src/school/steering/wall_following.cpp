// A fish whose way is barred picks a side, and follows the wall until it is heading its own way again
// (after the Bug algorithms of Lumelsky and Stepanov). Deflection alone would leave it in the first bay.
#include "school/steering/wall_following.h"

namespace jostle::school {
namespace {

/// It keeps its side for this long, so that it goes right round a tank, not to and fro.
constexpr double kMemorySeconds = 8;
constexpr double kScanAngle = 0.4;
constexpr int kScanSteps = 9;

Vec3 turned(Vec3 v, double angle) { return fromTurn({0, angle, 0}) * v; }

}  // namespace

void followWalls(const Config& config, Fish& fish, const Knot& now, DesiredMotion& desired) {
  const Obstacles& obstacles = config.obstacles;
  const double speed = std::max<double>(now.speed, 0.5 * desired.speed);
  const double range = fish.size + speed * (1.2 / config.settings.turn_rate + 2 * config.tick);
  if (fish.wall_side != 0 && ++fish.wall_side_age * config.tick > kMemorySeconds) fish.wall_side = 0;
  if (range > fish.free_radius)
    fish.free_radius = static_cast<float>(0.999 * obstacles.freeRadius(now.position, 2.5 * range));
  if (range <= fish.free_radius && !fish.following_wall) return;

  const double room = 0.9 * fish.size;
  const Vec3 nose = normalized(Vec3{now.nose().x, 0, now.nose().z});
  const Vec3 ahead =
      now.position + nose * (obstacles.castRay(now.position, nose, range / 2) ? 0 : 0.45 * range);
  for (const double way : {1.0, -1.0}) {
    const auto seen =
        obstacles.castRay(ahead, {0, way, 0}, std::max(0.0, way * (desired.height - ahead.y)) + room);
    // Each fish keeps its own distance, or a shoal over a shallow bed would be pressed into one layer.
    const double margin = room * (1.3 - 0.3 * way * fish.level);
    if (seen) desired.height = way * std::min(way * desired.height, way * ahead.y + seen->distance - margin);
  }
  desired.height = std::min(desired.height, config.ceiling() - 0.1);

  const auto isOpen = [&](Vec3 heading, double ahead_by = 1) {
    return obstacles.isClear(now.position + heading * (0.5 * fish.size),
                             now.position + heading * (range * ahead_by), 0.55 * fish.size);
  };
  const double wanted = yawBetween(nose, desired.heading);
  const bool free = isOpen(desired.heading);
  // While it follows a wall, its own way counts only from the wall's side, or from just ahead.
  if (free && (!fish.following_wall || std::abs(wanted) < 0.6 || fish.free_radius > range)) {
    fish.following_wall = false;
    if (std::abs(wanted) < kScanAngle || isOpen(turned(nose, std::clamp(wanted, -kScanAngle, kScanAngle))))
      return;
  }
  if (fish.wall_side == 0) {
    const auto seen = obstacles.castRay(now.position, nose, 2 * range);
    const double lean = seen ? cross(nose, seen->normal).y : -wanted;
    fish.wall_side =
        lean + 0.15 > 0 ? 1 : -1;  // biased, so that most of a school takes one side of a flat wall
  }
  const Vec3 first = fish.following_wall || std::abs(wanted) > kScanAngle
                         ? turned(nose, -fish.wall_side * kScanAngle)
                         : desired.heading;
  fish.wall_side_age = 0;
  const bool was_following = fish.following_wall;
  fish.following_wall = !free || was_following;
  // Each edges toward the wall only from its own distance, or the school would scrape along it in a line.
  int step = was_following && !isOpen(first, 1.7 + 0.7 * fish.mood) ? 1 : 0;
  while (step < kScanSteps && !isOpen(turned(first, fish.wall_side * kScanAngle * step))) ++step;
  desired.heading = turned(first, fish.wall_side * kScanAngle * step);
  if (step > 3) desired.speed *= 0.6;
}

}  // namespace jostle::school
