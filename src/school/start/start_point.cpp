// Vertical rays tell a start that is under the bed from one that is in a tank, in a cave or under a boat.
#include "school/start/start_point.h"

#include "base/check.h"
#include "base/random.h"
#include "school/state/body_sweep.h"

namespace jostle::school {
namespace {

/// At the start a fish keeps obstacles this many of its radii from its spine.
constexpr double kStartRoom = 1.05 * BodySweep::kEndRoom;
/// Where it can, the start keeps this many lengths of a fish from the bed.
constexpr double kStartOverBed = 1;
/// An object that is this many lengths across, both ways, is ground and no cage.
constexpr double kGroundWidth = 60;
/// At the start a fish takes this long to pitch to the water's slope, which is at most the second number.
constexpr double kStartSeconds = 0.25;
constexpr double kSteepestStartSlope = 0.5;
/// Rays look this far up and down.
constexpr double kPlumbRange = 1e6;
/// Each search for open water tries this many points, each a little further from the start.
constexpr int kOpenWaterTries = 2000;
constexpr double kOpenWaterStep = 0.004;
/// A start on dry land looks for water out to this many lengths.
constexpr double kShoreRange = 60;

double troughAt(const Config& config, Vec3 point) {
  return config.water.bandAt(point, config.start_time).low;
}

/// Returns the nearest point that has a bed beneath it, and open water above it.
std::optional<Vec3> findWaterOverBed(const Config& config, Vec3 start, Vec3 heading, double size) {
  const double depth = troughAt(config, start) - start.y;
  std::optional<Vec3> best;
  double best_depth = 0;
  // The tries spiral outward. They go on past the water's very edge, until the bed is deep enough.
  for (int attempt = 0; attempt < kOpenWaterTries && best_depth < 2 * kStartOverBed * size; ++attempt) {
    const double share = static_cast<double>(attempt) / kOpenWaterTries;
    Vec3 point = start + fromTurn({0, kGoldenAngle * attempt, 0}) * Vec3{kShoreRange * share, 0, 0};
    point.y = troughAt(config, point);
    const auto bed = config.obstacles.castRay(point, {0, -1, 0}, kPlumbRange);
    if (!bed || bed->distance <= best_depth) continue;
    point.y -= std::min(depth, std::max(bed->distance / 2, bed->distance - kStartOverBed * size));
    if (!hasRoomToStart(config, point, heading, size) || isUnderground(config, point)) continue;
    if (attempt == 0) return point;
    best = point;
    best_depth = bed->distance;
  }
  return best;
}

}  // namespace

bool isUnderground(const Config& config, Vec3 point) {
  const Obstacles& obstacles = config.obstacles;
  const auto above = obstacles.castRay(point, {0, 1, 0}, kPlumbRange);
  if (!above) return false;
  const bool bottomless = !obstacles.castRay(point, {0, -1, 0}, kPlumbRange);
  const double surface = troughAt(config, point);
  const auto top = obstacles.castRay({point.x, surface, point.z}, {0, -1, 0}, surface - point.y);
  if (!top) return bottomless && !above->is_front;

  const Aabb& bounds = top->bounds;
  const bool wide = std::min(bounds.extent().x, bounds.extent().z) > kGroundWidth;
  const bool has_banks = bounds.high.y > surface;
  // From above, a hull shows the back of its faces. So does a flat bed that is upside down.
  if (!top->is_front) return bottomless && wide && !has_banks;
  return bottomless || (!above->is_front && (wide || has_banks));
}

bool hasRoomToStart(const Config& config, Vec3 point, Vec3 heading, double size) {
  const double radius = kStartRoom * config.bodyRadius(size);
  const Vec3 half_spine = heading * config.halfSpine(size);
  // A fish starts level and at speed, so it needs room under water that slopes down ahead, but not a step.
  const double way = kStartSeconds * config.control(Control::kSpeed, config.start_time);
  const double fall = troughAt(config, point) - troughAt(config, point + heading * way);
  const double slope_room = fall < kSteepestStartSlope * way ? std::max(fall, 0.0) : 0;
  return point.y + radius + slope_room < troughAt(config, point) &&
         (config.obstacles.empty() ||
          config.obstacles.isClear(point - half_spine, point + half_spine, radius));
}

Vec3 findStartPoint(const Config& config, Vec3 heading, double size) {
  const WaterBand water = config.water.bandAt({}, config.start_time);
  const double wanted = (config.settings.start ? 0 : water.middle) - config.start_depth;
  // A start that is near the surface or the bed moves away from it. In shallows it goes to the middle, where
  // the water is widest.
  const Vec3 given{0, std::min(wanted, water.low - kStartRoom * size * config.width), 0};
  Vec3 start{0, std::min(given.y, water.low - kLeastCruiseDepth), 0};
  if (const auto bed =
          config.obstacles.castRay(given, {0, -1, 0}, given.y - start.y + kStartOverBed * size)) {
    const auto roof = config.obstacles.castRay(given, {0, 1, 0}, water.low - given.y);
    const double gap = bed->distance + (roof ? roof->distance : water.low - given.y);
    start.y = given.y - bed->distance + std::min(kStartOverBed * size, gap / 2);
  }
  if (isUnderground(config, start)) start = findWaterOverBed(config, start, heading, size).value_or(start);

  Random random(config.seed);
  for (int attempt = 0; attempt < kOpenWaterTries; ++attempt) {
    // The tries lean upward, since the surface in the way is most often the bed. None passes through one.
    const Vec3 way = (random.inBall() + Vec3{0, 0.3, 0}) * (kOpenWaterStep * attempt);
    const bool hidden = attempt > 0 && config.obstacles.castRay(start + way * 1e-6, way, 1);
    if (!hidden && hasRoomToStart(config, start + way, heading, size)) return start + way;
  }
  refuse("start has no open water round it: move it out of the obstacles");
}

}  // namespace jostle::school
