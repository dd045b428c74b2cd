// A fish whose way is barred picks a side, and follows the wall until it is heading its own way again. This
// is after the Bug algorithms of Lumelsky and Stepanov. Deflection alone would leave the fish in the first
// bay.
#include "school/steering/obstacle_steering.h"

namespace jostle::school {
namespace {

/// A fish keeps its side for this long, so that it goes right round a tank and not to and fro.
constexpr double kSideMemorySeconds = 8;
/// A fish looks for an open heading in steps of this many radians.
constexpr double kScanAngle = 0.4;
constexpr int kScanSteps = 9;
/// A fish that must turn by more steps than this slows to a share of its speed.
constexpr int kSharpScanSteps = 3;
constexpr double kSharpTurnSpeed = 0.6;
/// A fish leaves a wall when its own way is open and within this many radians of its nose.
constexpr double kLeaveWallAngle = 0.6;
/// The choice of a side leans to the left, so that most of a school takes the same side of a flat wall.
constexpr double kLeftBias = 0.15;
/// The room that a fish keeps from the bed and from a roof, in its own lengths.
constexpr double kHeadroom = 0.9;

/// Steers one fish for one tick.
class WallFollower {
 public:
  WallFollower(const Config& config, Fish& fish, const Knot& now, double range)
      : config_(config),
        fish_(fish),
        position_(now.position),
        nose_(normalized(level(now.nose()))),
        range_(range) {}

  /// Returns the height nearest `height` that leaves room to the bed and the roof a little way ahead.
  [[nodiscard]] double clearHeight(double height, double surface) const {
    const Obstacles& obstacles = config_.obstacles;
    const double room = kHeadroom * fish_.size;
    const Vec3 ahead =
        position_ + nose_ * (obstacles.castRay(position_, nose_, range_ / 2) ? 0 : 0.45 * range_);
    for (const double way : {1.0, -1.0}) {
      const auto hit = obstacles.castRay(ahead, {0, way, 0}, std::max(0.0, way * (height - ahead.y)) + room);
      // Each fish keeps its own distance, or a school over a shallow bed would be pressed into one layer.
      const double margin = room * (1.3 - 0.3 * way * fish_.depth_trait);
      if (hit) height = way * std::min(way * height, way * ahead.y + hit->distance - margin);
    }
    return std::min(height, surface - 0.35);
  }

  /// Turns the desired heading to one that is open.
  void steer(DesiredMotion& desired) {
    const double wanted = yawBetween(nose_, desired.heading);
    const bool open = isOpen(desired.heading);
    if (open && mayLeaveWall(wanted)) {
      fish_.route.following_wall = false;
      // The fish needs no detour if it can also start its turn toward that heading.
      if (std::abs(wanted) < kScanAngle || isOpen(turned(nose_, std::clamp(wanted, -kScanAngle, kScanAngle))))
        return;
    }
    if (fish_.route.wall_side == 0) fish_.route.wall_side = pickSide(wanted);
    fish_.route.wall_side_age = 0;
    scanForOpening(wanted, desired);
    if (!open) fish_.route.following_wall = true;
  }

 private:
  /// Unlike yawed, this is exact for the large angles that a scan reaches.
  static Vec3 turned(Vec3 v, double angle) { return fromTurn({0, angle, 0}) * v; }

  /// Returns whether the fish could swim along a heading for a number of its ranges.
  [[nodiscard]] bool isOpen(Vec3 heading, double ranges = 1) const {
    return config_.obstacles.isClear(position_ + heading * (0.5 * fish_.size),
                                     position_ + heading * (range_ * ranges), 0.55 * fish_.size);
  }

  /// An open way behind a fish would only lead it back into the bay that it is leaving.
  [[nodiscard]] bool mayLeaveWall(double wanted) const {
    return !fish_.route.following_wall || std::abs(wanted) < kLeaveWallAngle || fish_.free_radius > range_;
  }

  /// Returns the side to which the wall ahead slants away.
  [[nodiscard]] std::int8_t pickSide(double wanted) const {
    const auto hit = config_.obstacles.castRay(position_, nose_, 2 * range_);
    const double lean = hit ? cross(nose_, hit->normal).y : -wanted;
    return lean + kLeftBias > 0 ? 1 : -1;
  }

  /// Starts from a heading toward the wall, turns away from it step by step, and takes the first that is
  /// open.
  void scanForOpening(double wanted, DesiredMotion& desired) const {
    const double turn = fish_.route.wall_side * kScanAngle;
    const Vec3 first =
        fish_.route.following_wall || std::abs(wanted) > kScanAngle ? turned(nose_, -turn) : desired.heading;
    // Each fish edges toward the wall only from its own distance, or all would scrape along it in one line.
    int step = fish_.route.following_wall && !isOpen(first, 1.7 + 0.7 * fish_.mood_trait) ? 1 : 0;
    while (step < kScanSteps && !isOpen(turned(first, turn * step))) ++step;
    desired.heading = turned(first, turn * step);
    if (step > kSharpScanSteps) desired.speed *= kSharpTurnSpeed;
  }

  const Config& config_;
  Fish& fish_;
  Vec3 position_;
  Vec3 nose_;
  double range_;
};

}  // namespace

void steerRoundObstacles(const Config& config, Fish& fish, const Knot& now, DesiredMotion& desired) {
  // A fish looks as far ahead as it swims while it reacts and makes most of a right-angle turn.
  const double speed = std::max<double>(now.speed, 0.5 * desired.speed);
  const double range = fish.size + speed * (1.2 / config.settings.turn_rate + 2 * config.tick);
  if (fish.route.wall_side != 0 && ++fish.route.wall_side_age * config.tick > kSideMemorySeconds)
    fish.route.wall_side = 0;

  // In open water one query, for well beyond the range, serves for several ticks.
  if (range > fish.free_radius)
    fish.free_radius = static_cast<float>(0.999 * config.obstacles.freeRadius(now.position, 2.5 * range));
  if (range <= fish.free_radius && !fish.route.following_wall) return;

  WallFollower follower(config, fish, now, range);
  desired.height = follower.clearHeight(desired.height, desired.surface);
  follower.steer(desired);
}

}  // namespace jostle::school
