// Everything that a school's motion depends on, checked and carried into "school space": Y is up, the
// mean water level is y = 0, the start is over the origin, and the unit is the length of a fish. Times
// are the caller's.
#pragma once

#include <map>

#include "jostle/math.h"
#include "school/obstacles.h"
#include "school/path.h"
#include "school/water.h"

namespace jostle::school {

inline constexpr std::int64_t kMaxFish = 1000000;
inline constexpr double kMaxSeconds = 36000;
/// Fish times seconds in one call for splashes. At the usual rate of leaps, their list takes about a
/// gigabyte.
inline constexpr double kMaxFishSeconds = 2e7;

struct Space {
  Quat turn;  ///< From school space to the world.
  Vec3 origin;
  double unit = 1;

  [[nodiscard]] Vec3 vectorOut(Vec3 v) const { return turn * v * unit; }
  [[nodiscard]] Vec3 pointOut(Vec3 p) const { return origin + vectorOut(p); }
  [[nodiscard]] Vec3 pointIn(Vec3 p) const { return conjugate(turn) * (p - origin) / unit; }
};

struct Rules {
  /// Throws InputError, naming the setting.
  Rules(const SchoolSettings& settings, const Scene* scene);

  Space space;
  std::uint32_t count;
  std::uint64_t seed;
  double start_time;
  double start_depth;
  /// Seconds between a fish's decisions. It follows from the settings alone, never from keys.
  double tick;

  double width;
  double glide;
  double variation;
  double turn_rate;
  double max_beat_rate;
  double cohesion;
  double alignment;
  double spacing;
  double depth;
  double gravity;
  bool avoid;
  Water water;
  Obstacles obstacles;

  std::array<double, 4> plain{};  ///< By Control, for when it has no keys.
  std::array<Keys<double>, 4> keyed;
  Keys<Vec3> target;
  Path path;
  std::vector<Repeller> repellers;
  std::map<std::uint32_t, FishOverride> overrides;

  [[nodiscard]] double timeOf(std::int64_t index) const {
    return start_time + static_cast<double>(index) * tick;
  }
  /// The tick that `time` falls in.
  [[nodiscard]] std::int64_t tickAt(double time) const;
  [[nodiscard]] double control(Control which, double time) const;
  [[nodiscard]] const FishOverride* overrideOf(std::uint32_t fish) const;
  /// A swimmer's centre stays below this, and so under the deepest trough.
  [[nodiscard]] double ceiling() const { return -water.crest() - 0.25; }
  /// The most that a swimmer turns in one tick, in radians.
  [[nodiscard]] double sharpestTurn() const { return std::min(0.97 * turn_rate * tick, 0.6); }
  /// Of the disc that the school fills at its spacing.
  [[nodiscard]] double radius() const { return spacing * std::sqrt(count / kPi); }

  // Each checks what the caller gave, and returns it in school space.
  [[nodiscard]] double checkedControl(Control which, double value, std::string_view name) const;
  [[nodiscard]] Keys<double> checkedKeys(Control which, Keys<double> keys) const;
  [[nodiscard]] Keys<Vec3> checkedKeys(Keys<Vec3> keys, const std::string& owner) const;
  [[nodiscard]] FishOverride checkedOverride(FishOverride changes) const;
  void checkTime(double time, std::string_view name) const;
};

/// The keyed controls at one time, for one fish or for the school.
struct Controls {
  Controls(const Rules& rules, double time)
      : speed(rules.control(Control::kSpeed, time)),
        height(rules.control(Control::kHeight, time)),
        leap_rate(rules.control(Control::kLeapRate, time)),
        twist(rules.control(Control::kTwist, time)) {}

  double speed;
  double height;
  double leap_rate;
  double twist;
};

}  // namespace jostle::school
