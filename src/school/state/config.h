// Everything that a school's motion depends on, after it has been checked and carried into school space.
//
// In school space Y is up, the mean water level is y = 0, the start lies under the origin, and the unit is
// the length of a fish. Times are the caller's own seconds.
#pragma once

#include <map>

#include "base/random.h"
#include "jostle/math.h"
#include "school/state/clock.h"
#include "school/state/guide_path.h"
#include "school/state/leaders.h"
#include "school/state/moving_obstacles.h"
#include "school/state/obstacles.h"
#include "school/state/shapes.h"
#include "school/state/water.h"

namespace jostle::school {

/// Converts between school space and the caller's world.
struct SchoolSpace {
  SchoolSpace() = default;
  /// `up` is of unit length, and `length` is that of a fish in the world.
  SchoolSpace(Vec3 up, Vec3 start, double water_level, double length);

  [[nodiscard]] Vec3 vectorOut(Vec3 v) const { return turn * v * unit; }
  [[nodiscard]] Vec3 pointOut(Vec3 p) const { return origin + vectorOut(p); }
  [[nodiscard]] Vec3 pointIn(Vec3 p) const { return conjugate(turn) * (p - origin) / unit; }
  /// Returns the matrix that carries a vector of the world into school space.
  [[nodiscard]] Mat3 inward() const { return toMat3(conjugate(turn)) * (1 / unit); }
  /// Returns the level part of a direction in the world, at unit length, or +X if it is vertical.
  [[nodiscard]] Vec3 headingIn(Vec3 direction) const;

  Quat turn;  ///< Turns school space into the world.
  Vec3 origin;
  double unit = 1;
};

/// The number of values of Control.
inline constexpr std::size_t kKeyedControls = 4;

/// A fish chooses to swim at least this far under the troughs, which leaves it room to dodge upward.
inline constexpr double kLeastCruiseDepth = 0.6;

/// A school that is given no locator has one this far along +X, which it never reaches. A live take can then
/// begin with keys that leave the past as it was.
inline constexpr double kHorizon = 1e8;

/// The uses of random numbers that need sequences of their own for each fish. Takes depend on the values.
enum class Chance : std::uint8_t {
  kSpray = 1,
  kWriggle = 2,
  kSize = 3,
  kRetreat = 4,
  kShading = 5,
  kPlaceInBurst = 11,
  kCuedLeap = 12,
  kCuedFlourish = 13,
  kCuedPlan = 14,  ///< It comes last, since each attempt adds its own number.
};

/// The uses that belong to the whole school. Their streams follow those of the fish.
enum class SchoolChance : std::uint8_t { kStartPlaces, kSlotTrades, kStartInShape, kSlots };

struct Config {
  /// The settings as the caller gave them. Read only those that hold no length from here. The rest are in
  /// the world's units, and the members below hold them in school space.
  SchoolSettings settings;

  SchoolSpace space;
  std::uint32_t count = 0;
  std::uint64_t seed = 0;
  double start_time = 0;
  double start_depth = 0;
  /// Seconds between a fish's decisions. It follows from the settings alone, never from keys.
  double tick = 0;
  double width = 0;
  double spacing = 0;
  double depth = 0;
  double thickness = 0;
  double air_speed = 0;  ///< It is 0 if fish leap at their cruising speed.
  double gravity = 0;
  Water water;
  Obstacles obstacles;
  Leaders leaders;
  /// The value of each Control while it has no keys.
  std::array<double, kKeyedControls> unkeyed{};

  // The caller may edit these at any time.
  std::array<Keys<double>, kKeyedControls> keyed;
  Keys<Vec3> target;  ///< It always has a key: see kHorizon.
  GuidePath path;
  std::vector<Repeller> repellers;
  /// It holds only the overrides that change a fish's motion, and none of them is `hidden`.
  std::map<std::uint32_t, FishOverride> overrides;
  MovingObstacles moving_obstacles;
  Shapes shapes;
  Bursts bursts;  ///< Its times ascend.

  [[nodiscard]] TickClock clock() const { return {start_time, tick}; }
  /// Returns the time at which a tick starts.
  [[nodiscard]] double timeOf(std::int64_t index) const { return clock().timeOf(index); }
  /// Returns the tick that `time` falls in, or 0 before the start.
  [[nodiscard]] std::int64_t tickAt(double time) const {
    return time <= start_time ? 0 : clock().tickAt(time);
  }
  [[nodiscard]] std::uint64_t seedFor(Chance use) const { return seed + static_cast<std::uint64_t>(use); }
  [[nodiscard]] Random randomFor(SchoolChance use, std::uint64_t draw = 0) const {
    return Random(seed, count + static_cast<std::uint64_t>(use), draw);
  }
  [[nodiscard]] double control(Control which, double time) const;
  /// Returns null for a fish that has no override.
  [[nodiscard]] const FishOverride* overrideOf(std::uint32_t fish) const {
    if (overrides.empty()) return nullptr;
    const auto found = overrides.find(fish);
    return found == overrides.end() ? nullptr : &found->second;
  }
  /// Returns null for a fish that follows the school.
  [[nodiscard]] const Keys<Vec3>* ownTarget(std::uint32_t fish) const {
    const FishOverride* own = overrideOf(fish);
    return own == nullptr || own->target.times.empty() ? nullptr : &own->target;
  }
  [[nodiscard]] bool followsSchool(std::uint32_t fish) const { return ownTarget(fish) == nullptr; }
  /// Returns the size of a fish, as a multiple of the school's length.
  [[nodiscard]] double sizeOf(std::uint32_t fish) const;
  /// These two measure the capsule that stands for a fish of some size.
  [[nodiscard]] double bodyRadius(double size = 1) const { return size * width / 2; }
  [[nodiscard]] double halfSpine(double size) const { return size * (1 - width) / 2; }
  /// Returns 1 if the school circles to the left, and -1 if to the right.
  [[nodiscard]] double circling() const { return settings.circling == Circling::kAnticlockwise ? 1 : -1; }
  /// Returns how far above and below its middle the school spreads.
  [[nodiscard]] double halfThickness() const { return thickness / 2; }
  /// Returns the most that a swimmer turns in one tick, in radians.
  [[nodiscard]] double sharpestTurn() const {
    return std::min(0.97 * settings.turn_rate * tick, kMaxTickTurn);
  }
  /// Returns the radius of the disc that the school fills at its spacing.
  [[nodiscard]] double radius() const { return spacing * std::sqrt(count / kPi); }

  /// This yaw leaves room for a change of pitch within the turn that kLeastSegmentCosine allows.
  static constexpr double kMaxTickTurn = 0.6;
};

/// Returns the length of a tick for the level speed of a leap and a gravity in school space.
double tickSeconds(double speed, double gravity, double turn_rate);

/// The values of the keyed controls at one time.
struct KeyedValues {
  KeyedValues(const Config& config, double time)
      : speed(config.control(Control::kSpeed, time)),
        height(config.control(Control::kHeight, time)),
        leap_rate(config.control(Control::kLeapRate, time)),
        twist(config.control(Control::kTwist, time)) {}

  double speed;
  double height;
  double leap_rate;
  double twist;
};

}  // namespace jostle::school
