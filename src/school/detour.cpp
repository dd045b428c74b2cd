// A fish whose way is barred picks a side, and follows the wall until it is heading its own way again
// (after the Bug algorithms of Lumelsky and Stepanov). Deflection alone would leave it in the first bay.
#include "school/detour.h"

namespace jostle::school {
namespace {

/// It keeps its side for this long, so that it goes right round a tank, not to and fro.
constexpr double kMemorySeconds = 8;
constexpr double kScanAngle = 0.4;
constexpr int kScanSteps = 9;

Vec3 turned(Vec3 v, double angle) { return fromTurn({0, angle, 0}) * v; }

}  // namespace

void steerRound(const Rules& rules, Fish& fish, const Knot& now, Wish& wish) {
  const Obstacles& obstacles = rules.obstacles;
  const double speed = std::max<double>(now.speed, 0.5 * wish.speed);
  const double range = fish.size + speed * (1.2 / rules.turn_rate + 2 * rules.tick);
  if (fish.detour != 0 && ++fish.detour_age * rules.tick > kMemorySeconds) fish.detour = 0;
  if (range > fish.free_radius)
    fish.free_radius = static_cast<float>(0.999 * obstacles.freeRadius(now.position, 2.5 * range));
  if (range <= fish.free_radius && !fish.hugging) return;

  const double room = 0.9 * fish.size;
  const Vec3 nose = normalized(Vec3{now.nose().x, 0, now.nose().z});
  const Vec3 ahead = now.position + nose * (obstacles.look(now.position, nose, range / 2) ? 0 : 0.45 * range);
  for (const double way : {1.0, -1.0}) {
    const auto seen = obstacles.look(ahead, {0, way, 0}, std::max(0.0, way * (wish.height - ahead.y)) + room);
    // Each fish keeps its own distance, or a shoal over a shallow bed would be pressed into one layer.
    const double margin = room * (1.3 - 0.3 * way * fish.level);
    if (seen) wish.height = way * std::min(way * wish.height, way * ahead.y + seen->distance - margin);
  }
  wish.height = std::min(wish.height, rules.ceiling() - 0.1);

  const auto isOpen = [&](Vec3 heading, double ahead_by = 1) {
    return obstacles.isClear(now.position + heading * (0.5 * fish.size),
                             now.position + heading * (range * ahead_by), 0.55 * fish.size);
  };
  const double wanted = yawBetween(nose, wish.heading);
  const bool free = isOpen(wish.heading);
  // While it follows a wall, its own way counts only from the wall's side, or from just ahead.
  if (free && (!fish.hugging || std::abs(wanted) < 0.6 || fish.free_radius > range)) {
    fish.hugging = false;
    if (std::abs(wanted) < kScanAngle || isOpen(turned(nose, std::clamp(wanted, -kScanAngle, kScanAngle))))
      return;
  }
  if (fish.detour == 0) {
    const auto seen = obstacles.look(now.position, nose, 2 * range);
    const double lean = seen ? cross(nose, seen->normal).y : -wanted;
    fish.detour = lean + 0.15 > 0 ? 1 : -1;  // biased, so that most of a school takes one side of a flat wall
  }
  const Vec3 first =
      fish.hugging || std::abs(wanted) > kScanAngle ? turned(nose, -fish.detour * kScanAngle) : wish.heading;
  fish.detour_age = 0;
  const bool was_hugging = fish.hugging;
  fish.hugging = !free || was_hugging;
  // Each edges toward the wall only from its own distance, or the school would scrape along it in a line.
  int step = was_hugging && !isOpen(first, 1.7 + 0.7 * fish.mood) ? 1 : 0;
  while (step < kScanSteps && !isOpen(turned(first, fish.detour * kScanAngle * step))) ++step;
  wish.heading = turned(first, fish.detour * kScanAngle * step);
  if (step > 3) wish.speed *= 0.6;
}

}  // namespace jostle::school
