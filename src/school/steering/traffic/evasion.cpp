// A fish rolls out a few courses, and takes the cheapest, as in the dynamic window approach of Fox, Burgard
// and Thrun. A push away from the nearest surface would not do: it cannot tell a gap from a bay, or that the
// way aside is barred by a wall or the surface.
#include "school/steering/traffic/evasion.h"

#include "school/state/clamp.h"
#include "school/steering/traffic/rollout.h"

namespace jostle::school {
namespace {

// These weigh a change of slope and of pace against one of heading.
constexpr double kSlopeCost = 1;
constexpr double kPaceCost = 0.8;
/// A change from the last tick's course costs this share of the same change from the desired one.
constexpr double kFickleCost = 0.6;
/// A fish whose best course costs more than this looks at all the ways out, and not just those near it.
constexpr double kAlarmCost = 0.5;
/// A fish whose course differs this much from its wish looks for a way back, once in this many seconds. A
/// boat would otherwise herd it along, since running ahead is safe and small changes to that gain nothing.
constexpr double kHerdedCost = 0.8;
constexpr double kHerdedLookSeconds = 0.3;

/// The slowest that a fish swims to let something pass, as a share of the school's speed.
constexpr double kSlowestPace = 0.4;
/// With more urgency than this, each small change of course would show as a twitch.
constexpr double kEvasionUrgency = 0.5;

/// EvasionState stores a direction and a pace in these steps.
constexpr double kStepsPerUnit = 127;
constexpr double kStepsPerPace = 15;

/// A turn in radians, a share of the steepest slope, and whether to sprint.
struct WayOut {
  double yaw;
  double slope;
  bool sprints;
};

/// Each of these is tried to the left and to the right, and upward and downward.
constexpr std::array<WayOut, 15> kWaysOut{{{0, 0, false},
                                           {0.4, 0, false},
                                           {0, 0.6, false},
                                           {0.4, 1, false},
                                           {0, 1, false},
                                           {0.9, 0, false},
                                           {0, 0, true},
                                           {0.9, 1, false},
                                           {0, 1, true},
                                           {0.7, 0, true},
                                           {1.5, 0, false},
                                           {0.9, 1, true},
                                           {1.5, 0, true},
                                           {2.2, 1, true},
                                           {2.8, 0, true}}};

/// The steps by which a fish tries to better its best course.
constexpr double kNudgeYaw = 0.15;
constexpr double kNudgeSlope = 0.12;
constexpr double kNudgePace = 0.2;
constexpr double kNudgeHome = 0.35;  // a share of the way back to the desired course

/// Chooses for one fish in one tick.
class Evader {
 public:
  Evader(const Config& config, const Lookout& lookout, double cruise, const Fish& fish, const Knot& now,
         const DesiredMotion& desired)
      : rollout_(config, lookout, cruise, fish, now, desired),
        fish_(fish),
        now_(now),
        cruise_(cruise),
        nose_(normalized(level(now.nose()))),
        wish_{desired.heading, 0, desired.speed},
        last_(wish_),
        best_(wish_) {}

  /// Returns whether the desired course is in any danger, and if so, finds the best one.
  bool choose(bool may_look_back) {
    best_cost_ = rollout_.dangerOfWish();
    if (best_cost_ == 0) return false;

    rollout_.findFloor();
    last_ = fish_.evasion.isEvading() ? recalled() : EvasionCourse{nose_, now_.facing[1], now_.speed, false};
    best_cost_ += kFickleCost * differenceOf(wish_, last_) + rollout_.costOfWalls();
    consider(last_);
    const bool alarmed = best_cost_ - changeCostOf(best_) > kAlarmCost;
    const auto isHerded = [&] { return may_look_back && differenceOf(best_, wish_) > kHerdedCost; };
    if (alarmed || isHerded()) considerWaysOut(nose_);
    if (isHerded()) considerWaysOut(wish_.heading);
    considerNudges();
    return has_better_;
  }

  /// Puts the best course in the desired motion, and in the fish's memory.
  void adopt(EvasionState& state, DesiredMotion& desired) const {
    const auto steps = [](double value) {
      return static_cast<std::int8_t>(std::lround(value * kStepsPerUnit));
    };
    state.heading_x = steps(best_.heading.x);
    state.heading_z = steps(best_.heading.z);
    state.slope = steps(best_.slope);
    state.pace = static_cast<std::uint8_t>(std::lround(best_.speed / cruise_ * kStepsPerPace)) & 31U;
    state.keeps_height = best_.keeps_height ? 1 : 0;
    const double slope = rollout_.slopeOn(best_, now_.position.y, now_.speed);
    desired.heading = best_.heading;
    desired.speed = best_.speed;
    desired.urgency = std::max(desired.urgency, kEvasionUrgency);
    if (best_.keeps_height) return;
    desired.slope = slope;
    desired.height = now_.position.y;
  }

 private:
  [[nodiscard]] EvasionCourse recalled() const {
    const EvasionState& state = fish_.evasion;
    return {normalized(Vec3{1.0 * state.heading_x, 0, 1.0 * state.heading_z}), state.slope / kStepsPerUnit,
            state.pace * cruise_ / kStepsPerPace, state.keeps_height != 0};
  }

  [[nodiscard]] double slopeNow(const EvasionCourse& course) const {
    return course.keeps_height ? rollout_.slopeOn(course, now_.position.y, now_.speed) : course.slope;
  }

  [[nodiscard]] double differenceOf(const EvasionCourse& a, const EvasionCourse& b) const {
    const double slope = slopeNow(a) - slopeNow(b);
    const double pace = (a.speed - b.speed) / cruise_;
    return lengthSq(a.heading - b.heading) + kSlopeCost * slope * slope + kPaceCost * pace * pace;
  }

  [[nodiscard]] double changeCostOf(const EvasionCourse& course) const {
    return differenceOf(course, wish_) + kFickleCost * differenceOf(course, last_);
  }

  void consider(EvasionCourse course) {
    course.slope = fastClamp(course.slope, -kEvasionSlope, kEvasionSlope);
    course.speed = fastClamp(course.speed, std::min(kSlowestPace * cruise_, wish_.speed), kSprint * cruise_);
    double cost = changeCostOf(course);
    if (cost < best_cost_) cost += rollout_.dangerOf(course, best_cost_ - cost);
    if (cost < best_cost_) cost += rollout_.costOfWalls();
    if (cost >= best_cost_) return;
    best_ = course;
    best_cost_ = cost;
    has_better_ = true;
  }

  void considerWaysOut(Vec3 ahead) {
    // Where two sides are as good, half of the fish take each.
    const double first_side = fish_.height_trait < 0 ? -1 : 1;
    for (const WayOut& way : kWaysOut) {
      const double speed = way.sprints ? kSprint * cruise_ : wish_.speed;
      for (const double side : {first_side, -first_side}) {
        const Vec3 heading = yawedWidely(ahead, side * way.yaw);
        consider({heading, -way.slope * kEvasionSlope, speed, way.slope == 0});
        if (way.slope != 0) consider({heading, way.slope * kEvasionSlope, speed, false});
        if (way.yaw == 0) break;
      }
    }
    consider({ahead, 0, kSlowestPace * cruise_});
  }

  void considerNudges() {
    const EvasionCourse base = best_;
    const double slope = slopeNow(base);
    consider({headingOf(lerp(base.heading, wish_.heading, kNudgeHome)),
              slope + (slopeNow(wish_) - slope) * kNudgeHome,
              base.speed + (wish_.speed - base.speed) * kNudgeHome, base.keeps_height});
    for (const double sign : {-1.0, 1.0}) {
      consider({yawed(base.heading, sign * kNudgeYaw), base.slope, base.speed, base.keeps_height});
      consider({base.heading, slope + sign * kNudgeSlope, base.speed, false});
      consider({base.heading, base.slope, base.speed + sign * kNudgePace * cruise_, base.keeps_height});
    }
  }

  Rollout rollout_;
  const Fish& fish_;
  const Knot& now_;
  double cruise_;
  Vec3 nose_;
  EvasionCourse wish_;
  EvasionCourse last_;
  EvasionCourse best_;
  double best_cost_ = 0;
  bool has_better_ = false;
};

}  // namespace

void evadeTraffic(const Config& config, const Lookout& lookout, double cruise, Fish& fish, const Knot& now,
                  DesiredMotion& desired) {
  if (Rollout::mayMeetTraffic(lookout, fish, now, desired)) {
    Evader evader(config, lookout, cruise, fish, now, desired);
    const auto period = static_cast<std::int64_t>(1 + kHerdedLookSeconds / config.tick);
    if (evader.choose((config.tickAt(lookout.time()) + fish.id) % period == 0))
      return evader.adopt(fish.evasion, desired);
  }
  fish.evasion.heading_x = fish.evasion.heading_z = 0;
}

}  // namespace jostle::school
