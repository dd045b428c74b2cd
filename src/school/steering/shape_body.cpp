// The body has no collision shape. It knows of obstacles only by rays from its scouts, since a fish is always
// in open water, and the middle of a ring round a pillar is not.
#include "school/steering/shape_body.h"

namespace jostle::school {
namespace {

// These speeds are shares of the fish's.
/// A shape starts to travel above the first speed, and swirls again below the second.
constexpr double kTravelFromSpeed = 0.45;
constexpr double kSwirlFromSpeed = 0.33;
/// A shape makes for a far locator at the first speed, and keeps up with a moving one up to the second.
constexpr double kShapeCruiseSpeed = 0.8;
constexpr double kShapeTopSpeed = 1.05;
/// No fish climbs steeply, so a shape rises and sinks no faster than this.
constexpr double kShapeClimbSpeed = 0.22;
/// A travelling shape rolls on at this share of its own speed.
constexpr double kRollShare = 0.35;

/// A shape closes the gap to its locator in about the first time, and changes its motion in the second.
constexpr double kShapeArrivalSeconds = 2;
constexpr double kShapeEaseSeconds = 0.6;
/// A scout that is further than this many lengths from its slot holds the shape back no harder.
constexpr double kLeashLength = 6;
/// Below this mean drive, the route or the path has come to its end.
constexpr double kLeastDrive = 0.3;

/// A slot needs this many lengths of water under it, and this many on its outer side, where the fish turns.
constexpr double kBedRoom = 1.2;
constexpr double kWallRoom = 3;
/// A shape backs away at the fish's full speed when this share of its slots have no room.
constexpr double kFullPressure = 0.2;
/// Pressure moves a shape's standoff at this share of that speed. Under the slight pressure that follows, the
/// standoff fades away again, in about the time after that.
constexpr double kStandoffSpeed = 0.25;
constexpr double kSlightPressure = 0.15;
constexpr double kStandoffSeconds = 4;
/// Only this many scouts sound the bed.
constexpr std::size_t kSoundings = 15;
constexpr double kFlattestSquash = 0.02;

Vec3 noLongerThan(Vec3 v, double most) { return length(v) > most ? normalized(v) * most : v; }

/// The heights between which a shape's slots must stay.
struct Headroom {
  double low = -kInfinity;
  double high = 0;

  [[nodiscard]] double squashFor(const Pattern& pattern) const {
    return std::clamp((high - low) / std::max(pattern.bounds.extent().y, 1.0), kFlattestSquash, 1.0);
  }
  /// Returns the height nearest `y` at which the shape's origin may be. The surface outranks the bed.
  [[nodiscard]] double fitted(const Pattern& pattern, double squash, double y) const {
    return std::min(std::max(y, low - squash * pattern.bounds.low.y), high - squash * pattern.bounds.high.y);
  }
};

Headroom headroomAt(const Config& config, const Pattern& pattern, const Tick& tick, Vec3 origin) {
  Headroom room;
  const Vec3 middle = origin + pattern.bounds.centre();
  room.high = config.water.bandAt(middle, config.timeOf(tick.index)).low - kLeastCruiseDepth;
  if (config.obstacles.empty()) return room;
  // The bed is the median of the soundings, so that a rock or a ledge does not count as one.
  std::vector<double> beds;
  for (const Scout& scout : tick.formation.scouts) {
    const auto hit = config.obstacles.castRay(scout.position, {0, -1, 0}, 2 * pattern.bounds.extent().y + 4);
    beds.push_back(hit ? scout.position.y - hit->distance : -kInfinity);
    if (beds.size() == kSoundings) break;
  }
  std::sort(beds.begin(), beds.end());
  room.low = beds[beds.size() / 2] + kBedRoom;
  return room;
}

/// Returns the velocity that would take the shape to its locator, or along its path.
Vec3 wantedVelocity(const Config& config, const Pattern& pattern, const Tick& tick, const Headroom& room,
                    double speed) {
  const ShapeBody& body = tick.formation.body;
  const std::vector<Scout>& scouts = tick.formation.scouts;
  const double each = 1 / static_cast<double>(scouts.size());
  Vec3 drive;
  Vec3 lag;
  double height = 0;
  for (const Scout& scout : scouts) {
    drive += scout.drive * each;
    lag += noLongerThan(level(scout.to_slot), kLeashLength) * each;
    height += scout.height * each;
  }

  const bool has_path = !config.path.empty();
  const Vec3 goal = has_path ? config.path.at(config.path.length()) : tick.target;
  const Vec3 escort = has_path ? Vec3{} : tick.target_velocity;
  const double seconds =
      std::max({kShapeArrivalSeconds, pattern.radius() / speed, 3 / config.settings.turn_rate});
  const double most = std::clamp(1.1 * length(escort), kShapeCruiseSpeed * speed, kShapeTopSpeed * speed);
  const Vec3 gap = level(goal + body.standoff - body.origin);
  Vec3 wanted = noLongerThan(level(escort) + gap / seconds, most);

  // The fish know the way along a path, and round whatever lies between the shape and its locator.
  const bool led = length(drive) > kLeastDrive || (has_path && config.path.loops());
  if (led && has_path) {
    wanted = normalized(drive) * most;
  } else if (led && !config.obstacles.empty() && length(gap) > pattern.radius()) {
    wanted = normalized(drive) * length(wanted);
  }
  // The shape waits for fish that are held up.
  wanted -= lag * std::min(1 / kShapeArrivalSeconds, 0.5 * speed / kLeashLength);

  const double asked = led && has_path ? height : goal.y;
  const double y = room.fitted(pattern, body.squash, asked);
  const double climb = (y == asked ? escort.y : 0) + (y - body.origin.y) / kShapeArrivalSeconds;
  wanted.y = std::clamp(climb, -kShapeClimbSpeed * speed, kShapeClimbSpeed * speed);
  return wanted;
}

/// Closes `share` of the way to a velocity, and to the swirl that goes with it.
void easeToward(ShapeBody& body, Vec3 wanted, double speed, double share) {
  const double pace = length(level(wanted)) / speed;
  body.travels = pace > (body.travels ? kSwirlFromSpeed : kTravelFromSpeed);
  body.velocity = lerp(body.velocity, wanted, share);
  const double swirl = body.travels ? kRollShare * std::min(pace, 2 * (kShapeTopSpeed + 0.1 - pace)) : 1;
  body.swirl += (std::max(swirl, 0.0) - body.swirl) * share;
}

double speedIn(const Config& config, const Tick& tick) {
  return std::max(config.control(Control::kSpeed, config.timeOf(tick.index)), 1e-9);
}

}  // namespace

Vec3 obstaclePressure(const Config& config, Vec3 middle, std::span<const Scout> scouts) {
  Vec3 pressure;
  if (config.obstacles.empty()) return pressure;
  for (const Scout& scout : scouts) {
    const Vec3 beyond =
        scout.to_slot + normalized(level(scout.position + scout.to_slot - middle)) * kWallRoom;
    const double range = length(beyond);
    const Vec3 way = normalized(beyond);
    if (way == Vec3{}) continue;
    const auto hit = config.obstacles.castRay(scout.position, way, range);
    if (hit) pressure += hit->normal * std::min(1.0, (range - hit->distance) / kWallRoom);
  }
  return pressure / static_cast<double>(scouts.size());
}

ShapeBody newShapeBody(const Config& config, const Pattern& pattern, const Tick& tick, Vec3 origin) {
  const Headroom room = headroomAt(config, pattern, tick, origin);
  ShapeBody body = tick.formation.body;
  body.squash = room.squashFor(pattern);
  body.origin = {origin.x, room.fitted(pattern, body.squash, origin.y), origin.z};
  return body;
}

void moveShapeBody(const Config& config, const Pattern& pattern, Tick& tick) {
  ShapeBody& body = tick.formation.body;
  const double speed = speedIn(config, tick);
  const Headroom room = headroomAt(config, pattern, tick, body.origin);
  const Vec3 pressed = noLongerThan(
      obstaclePressure(config, body.origin + pattern.bounds.centre(), tick.formation.scouts) / kFullPressure,
      1);
  Vec3 wanted = wantedVelocity(config, pattern, tick, room, speed);
  // Pressure takes away the motion toward an obstacle, but never hurries the shape along.
  wanted = noLongerThan(wanted + diagonal({1, kShapeClimbSpeed, 1}) * pressed * speed,
                        std::max(length(wanted), kSwirlFromSpeed * speed));

  // A shape that holds at the start is under way already.
  const double seconds = std::max(kShapeEaseSeconds, 1.5 / config.settings.turn_rate);
  const double share = tick.index < 0 ? 1 : config.tick / (config.tick + seconds);
  easeToward(body, wanted, speed, share);
  if (tick.index < 0) return;
  body.squash += (room.squashFor(pattern) - body.squash) * share / 2;
  const double fading = std::max(0.0, 1 - length(level(pressed)) / kSlightPressure) / kStandoffSeconds;
  body.standoff += (level(pressed) * (kStandoffSpeed * speed) - body.standoff * fading) * config.tick;
  body.standoff = noLongerThan(body.standoff, pattern.radius() + kWallRoom);
  body.origin += body.velocity * config.tick;
  body.origin.y = std::min(body.origin.y, room.fitted(pattern, body.squash, kInfinity));
}

}  // namespace jostle::school
