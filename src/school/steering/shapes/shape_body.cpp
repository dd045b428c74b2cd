// The body has no collision shape. It knows of obstacles only by rays from its scouts, since a fish is always
// in open water, and the middle of a ring round a pillar is not.
#include "school/steering/shapes/shape_body.h"

namespace jostle::school {
namespace {

// These speeds are shares of the fish's.
/// A shape starts to travel above the first speed, and swirls again below the second.
constexpr double kTravelFromSpeed = 0.45;
constexpr double kSwirlFromSpeed = 0.33;
/// A shape makes for a far locator at the first speed, and keeps up with a moving one up to the second.
constexpr double kShapeCruiseSpeed = 0.8;
constexpr double kShapeTopSpeed = 1.05;
/// A shape presses toward a locator that it cannot reach at this speed.
constexpr double kLeaningSpeed = 0.15;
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
/// A shape is on a detour, or at a dead end, when this share of its scouts are.
constexpr double kMostScoutsShare = 0.7;
/// A scout that is cut off from the shape has only this much say in where it goes.
constexpr double kCutOffWeight = 0.1;

/// A slot needs this many lengths of water under it, and this many on its outer side, where the fish turns.
constexpr double kSlotBedRoom = 1.2;
constexpr double kSlotWallRoom = 3;
/// A shape backs away at the fish's full speed when this share of its slots have no room.
constexpr double kFullPressure = 0.2;
/// Pressure moves a shape's standoff at this share of that speed. Under the slight pressure that follows, the
/// standoff fades away again, in about the time after that.
constexpr double kStandoffSpeed = 0.25;
constexpr double kSlightPressure = 0.15;
constexpr double kStandoffSeconds = 4;
/// A shape that is led looks this far ahead for obstacles, and gives up this share of its speed to sidestep.
constexpr double kSidestepSeconds = 2;
constexpr double kSidestepBraking = 0.7;
/// On a route of this mean slope, a shape climbs as fast as it can and gives up this share of its speed.
constexpr double kSteepRoute = 0.17;
constexpr double kClimbBraking = 0.75;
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
  room.low = beds[beds.size() / 2] + kSlotBedRoom;
  return room;
}

/// The mean of what the scouts tell.
struct ScoutReport {
  explicit ScoutReport(std::span<const Scout> scouts) {
    const auto weightOf = [](const Scout& scout) { return scout.is_cut_off ? kCutOffWeight : 1; };
    double total = 0;
    for (const Scout& scout : scouts) total += weightOf(scout);
    for (const Scout& scout : scouts) {
      const double each = weightOf(scout) / total;
      drive += scout.drive * each;
      lag += noLongerThan(level(scout.to_slot), kLeashLength) * each;
      height += scout.height * each;
      slope += scout.slope * each;
      detouring += scout.leg == Leg::kDetour ? each : 0;
      at_dead_end += scout.leg == Leg::kDeadEnd ? each : 0;
    }
  }

  Vec3 drive;
  Vec3 lag;
  double height = 0;
  double slope = 0;
  // These two are shares of the scouts.
  double detouring = 0;
  double at_dead_end = 0;
};

struct ShapeCourse {
  Vec3 velocity;
  bool is_led = false;  // the fish show the way, along a path or round an obstacle
};

/// Returns the course that would take the shape to its locator, or along its path.
ShapeCourse courseOf(const Config& config, const Pattern& pattern, const Tick& tick, const Headroom& room,
                     double speed) {
  const ShapeBody& body = tick.formation.body;
  const ScoutReport report(tick.formation.scouts);
  const bool has_path = !config.path.empty();
  const Vec3 goal = has_path ? config.path.at(config.path.length()) : tick.target;
  const Vec3 escort = has_path ? Vec3{} : tick.target_velocity;
  const Vec3 gap = level(goal + body.standoff - body.origin);
  const double seconds =
      std::max({kShapeArrivalSeconds, pattern.radius() / speed, 3 / config.settings.turn_rate});
  const double most = std::clamp(1.1 * length(escort), kShapeCruiseSpeed * speed, kShapeTopSpeed * speed);

  // A few fish on the far side of a rock do not lead a shape that has arrived.
  const bool has_drive = length(report.drive) > kLeastDrive;
  const bool is_remote = length(gap) > pattern.radius();
  const bool on_path = has_path && (has_drive || config.path.loops());
  const bool on_route =
      report.detouring > kMostScoutsShare || (!config.obstacles.empty() && is_remote && has_drive);
  ShapeCourse course{{}, on_path || on_route};
  // A shape only leans toward a locator that it cannot reach.
  const double limit = report.at_dead_end > kMostScoutsShare ? kLeaningSpeed * speed : most;
  course.velocity = course.is_led ? report.drive * (most / std::max(length(report.drive), kLeastDrive))
                                  : noLongerThan(level(escort) + gap / seconds, limit);
  // A route over a ridge is laid for one fish. A whole shape has further to climb, so it comes on slowly.
  const double slope = course.is_led ? std::clamp(report.slope / kSteepRoute, -1.0, 1.0) : 0;
  course.velocity = course.velocity * (1 - kClimbBraking * slope * slope);
  // The shape waits for fish that are held up.
  course.velocity -= report.lag * std::min(1 / kShapeArrivalSeconds, 0.5 * speed / kLeashLength);

  const double asked = course.is_led ? report.height : goal.y;
  const double y = room.fitted(pattern, body.squash, asked);
  const double climb = (y == asked && !course.is_led ? escort.y : 0) + slope * kShapeClimbSpeed * speed +
                       (y - body.origin.y) / kShapeArrivalSeconds;
  course.velocity.y = std::clamp(climb, -kShapeClimbSpeed * speed, kShapeClimbSpeed * speed);
  return course;
}

/// Returns the way, at right angles to `ahead`, in which a shape would get clear of what lies in its course.
/// Its length is at most the share of the scouts that see something there.
Vec3 sidestep(const Config& config, Vec3 middle, Vec3 ahead, double range, std::span<const Scout> scouts) {
  Vec3 sum;
  if (config.obstacles.empty()) return sum;
  for (const Scout& scout : scouts) {
    if (length(scout.to_slot) > kLeashLength) continue;
    const Vec3 aside = normalized(across(scout.position - middle, ahead));
    if (config.obstacles.castRay(scout.position, ahead * range + aside * kSlotWallRoom, 1)) sum -= aside;
  }
  return sum / static_cast<double>(scouts.size());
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
        scout.to_slot + normalized(level(scout.position + scout.to_slot - middle)) * kSlotWallRoom;
    const double range = length(beyond);
    const Vec3 way = normalized(beyond);
    if (way == Vec3{} || (scout.is_cut_off && scout.leg == Leg::kDetour)) continue;
    const auto hit = config.obstacles.castRay(scout.position, way, range);
    if (hit) pressure += hit->normal * std::min(1.0, (range - hit->distance) / kSlotWallRoom);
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
  const Vec3 middle = body.origin + pattern.bounds.centre();
  const std::span<const Scout> scouts = tick.formation.scouts;
  const ShapeCourse course = courseOf(config, pattern, tick, room, speed);
  // A shape that is led has a way through, so it turns aside but never back, or it would stick at a corner.
  const Vec3 ahead = normalized(level(course.velocity));
  const Vec3 pressure = course.is_led ? sidestep(config, middle, ahead, kSidestepSeconds * speed, scouts)
                                      : obstaclePressure(config, middle, scouts);
  const Vec3 pressed = noLongerThan(pressure / kFullPressure, 1);
  Vec3 wanted = course.velocity + diagonal({speed, kShapeClimbSpeed * speed, speed}) * pressed;
  if (course.is_led) wanted -= level(course.velocity) * (kSidestepBraking * length(pressed));
  // Pressure never hurries a shape along.
  wanted = noLongerThan(wanted, std::max(length(course.velocity), kSwirlFromSpeed * speed));

  // A shape that holds at the start is under way already.
  const double seconds = std::max(kShapeEaseSeconds, 1.5 / config.settings.turn_rate);
  const double share = tick.index < 0 ? 1 : config.tick / (config.tick + seconds);
  easeToward(body, wanted, speed, share);
  if (tick.index < 0) return;
  body.squash += (room.squashFor(pattern) - body.squash) * share / 2;
  const Vec3 lasting = course.is_led ? Vec3{} : level(pressed);
  const double fading = std::max(0.0, 1 - length(lasting) / kSlightPressure) / kStandoffSeconds;
  body.standoff += (lasting * (kStandoffSpeed * speed) - body.standoff * fading) * config.tick;
  body.standoff = noLongerThan(body.standoff, pattern.radius() + kSlotWallRoom);
  body.origin += body.velocity * config.tick;
  body.origin.y = std::min(body.origin.y, room.fitted(pattern, body.squash, kInfinity));
}

}  // namespace jostle::school
