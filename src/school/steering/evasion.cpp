// A fish rolls out a few courses, within its limits of turn, pitch and acceleration, and takes the cheapest.
// This is the dynamic window approach of Fox, Burgard and Thrun. A push away from the nearest surface would
// not do: it cannot tell a gap from a bay, or that the way aside is barred by a wall or the surface.
#include "school/steering/evasion.h"

#include "school/state/clamp.h"

namespace jostle::school {
namespace {

// These are in a fish's own lengths. It is taken for a ball, and likes a berth of water beyond that. Each
// fish has a berth of its own, or all would skim an obstacle in one crowded sheet.
constexpr double kEvaderRadius = 0.3;
constexpr double kObstacleBerth = 1.3;
constexpr double kLeaderBerth = 0.8;
constexpr double kBerthVariation = 0.3;
/// The water that an evading fish keeps between its centre and the surface or the bed.
constexpr double kEvaderHeadroom = 0.45;

// The cost of a course. A turn of one radian from the desired heading costs about 1.
constexpr double kSlopeCost = 1;
constexpr double kPaceCost = 0.8;
/// A change from the last tick's course costs this share of the same change from the desired one.
constexpr double kFickleCost = 0.6;
/// This is the cost of giving up the whole berth just now. A touch costs the second on top, and more for each
/// length of its depth. All of them fade to nothing at the horizon.
constexpr double kCrowdedCost = 4;
constexpr double kTouchCost = 6;
/// Each second of a course adds this share of its cost to that of its worst moment.
constexpr double kLingerCost = 0.6;
/// A fish whose best course costs more than this looks at all the ways out, and not just those near it.
constexpr double kAlarmCost = 0.5;

// These mirror the limits in swim.cpp, with something in hand for the dodges that a crowd forces.
constexpr double kEvasionSlope = 0.48;
constexpr double kEvasionTurnShare = 0.8;
constexpr double kEvasionSpeedUpSeconds = 0.8;
constexpr double kSprintPace = 2;
constexpr double kSlowestPace = 0.4;
/// A fish comes round to a new course in about these times, when it evades and when it is calm.
constexpr double kEvasionLagSeconds = 0.15;
constexpr double kCalmLagSeconds = 0.4;
constexpr double kEvasionUrgency = 0.5;
/// A fish makes for its usual height by this slope for each length, up to a limit.
constexpr double kSettlingSlope = 0.16;
constexpr double kMostSettlingSlope = 0.3;
/// It levels out when it is this many seconds from the surface or the bed.
constexpr double kLevelOutSeconds = 0.35;

/// EvasionState stores a direction and a pace in these steps.
constexpr double kStepsPerUnit = 127;
constexpr double kStepsPerPace = 15;

struct EvasionCourse {
  Vec3 heading;
  double slope = 0;
  double speed = 0;
  bool keeps_height = true;  // it makes for the desired height, and the slope is unused
};

/// A turn from the nose in radians, a share of the steepest slope, and whether to sprint.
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
      : config_(config),
        lookout_(lookout),
        fish_(fish),
        now_(now),
        desired_(desired),
        cruise_(std::max({cruise, desired.speed / kSprintPace, 1e-9})),
        nose_(headingOf(now.nose())),
        radius_(fish.size * std::max(kEvaderRadius, config.width / 2)),
        berth_(fish.size * (1 + kBerthVariation * fish.mood_trait)),
        ceiling_(desired.surface - kEvaderHeadroom * fish.size),
        wish_{desired.heading, 0, desired.speed},
        last_(wish_),
        best_(wish_) {}

  /// Returns whether the desired course is in any danger, and if so, finds the best one.
  bool choose() {
    gather(false);
    best_cost_ = dangerOf(wish_, kCalmLagSeconds, kInfinity);
    if (best_cost_ == 0) return false;

    gather(true);
    findFloor();
    last_ = fish_.evasion.isEvading() ? recalled() : EvasionCourse{nose_, now_.facing[1], now_.speed, false};
    best_cost_ += kFickleCost * differenceOf(wish_, last_) + costOfWalls();
    consider(last_);
    if (best_cost_ - changeCostOf(best_) > kAlarmCost) considerWaysOut();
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
    const double slope = slopeOn(best_, now_.position.y, now_.speed);
    desired.heading = best_.heading;
    desired.speed = best_.speed;
    desired.urgency = std::max(desired.urgency, kEvasionUrgency);
    if (best_.keeps_height) return;
    desired.slope = slope;
    desired.height = now_.position.y;
  }

 private:
  /// Lists the traffic that the desired course could come near, or that any course could.
  void gather(bool any_course) {
    const auto reachBy = [&](double seconds) {
      const double speed = std::max<double>(any_course ? kSprintPace * cruise_ : desired_.speed, now_.speed);
      return grown({now_.position, now_.position}, speed * seconds + radius_ + kObstacleBerth * berth_);
    };
    near_.clear();
    heeds_leaders_ = intersect(reachBy(kLeaderLookSeconds), lookout_.leaderBounds());
    horizon_ = heeds_leaders_ ? kLeaderLookSeconds : 0;
    for (const Sighting& sighting : lookout_.sightings()) {
      if (!intersect(reachBy(sighting.horizon), sighting.bounds)) continue;
      near_.push_back(&sighting);
      horizon_ = std::max(horizon_, sighting.horizon);
    }
  }

  void findFloor() {
    if (config_.obstacles.empty()) return;
    const double range = kSprintPace * cruise_ * kEvasionSlope * horizon_;
    if (const auto bed = config_.obstacles.castRay(now_.position, {0, -1, 0}, range))
      floor_ = std::min(ceiling_, now_.position.y - bed->distance + kEvaderHeadroom * fish_.size);
  }

  [[nodiscard]] EvasionCourse recalled() const {
    const EvasionState& state = fish_.evasion;
    return {normalized(Vec3{1.0 * state.heading_x, 0, 1.0 * state.heading_z}), state.slope / kStepsPerUnit,
            state.pace * cruise_ / kStepsPerPace, state.keeps_height != 0};
  }

  /// Returns the sine of the pitch that a course asks for at a height.
  [[nodiscard]] double slopeOn(const EvasionCourse& course, double height, double speed) const {
    const double settling =
        fastClamp(kSettlingSlope * (desired_.height - height), -kMostSettlingSlope, kMostSettlingSlope);
    const double per_length = 1 / (kLevelOutSeconds * std::abs(speed) + fish_.size);
    const double slope = fastClamp(course.keeps_height ? desired_.slope + settling : course.slope,
                                   (floor_ - height) * per_length, (ceiling_ - height) * per_length);
    return fastClamp(slope, -kEvasionSlope, kEvasionSlope);
  }

  [[nodiscard]] double slopeNow(const EvasionCourse& course) const {
    return course.keeps_height ? slopeOn(course, now_.position.y, now_.speed) : course.slope;
  }

  [[nodiscard]] double differenceOf(const EvasionCourse& a, const EvasionCourse& b) const {
    const double slope = slopeNow(a) - slopeNow(b);
    const double pace = (a.speed - b.speed) / cruise_;
    return lengthSq(a.heading - b.heading) + kSlopeCost * slope * slope + kPaceCost * pace * pace;
  }

  [[nodiscard]] double changeCostOf(const EvasionCourse& course) const {
    return differenceOf(course, wish_) + kFickleCost * differenceOf(course, last_);
  }

  /// Returns the cost of having only this much room from its centre, where the fish would like a berth.
  [[nodiscard]] double costOfRoom(double room, double berth) const {
    const double gap = room - radius_;
    if (gap < 0) return kCrowdedCost + kTouchCost * (1 - gap / fish_.size);
    const double lost = std::max(0.0, 1 - gap / berth);
    return lost > 1e-6 ? kCrowdedCost * lost * lost : 0;
  }

  [[nodiscard]] double dangerInStep(std::size_t step, Vec3 from, Vec3 to) const {
    const double ahead = lookout_.looks()[step];
    double danger = 0;
    for (const Sighting* sighting : near_) {
      if (ahead >= sighting->horizon) continue;
      const double berth = kObstacleBerth * berth_;
      const double room = Lookout::roomBeside(sighting->glimpses[step], from, to, radius_ + berth);
      danger = std::max(danger, costOfRoom(room, berth) * (1 - ahead / sighting->horizon));
    }
    if (heeds_leaders_ && ahead < kLeaderLookSeconds) {
      const double berth = kLeaderBerth * berth_;
      const double room = lookout_.roomAmongLeaders(step, from, to, radius_ + berth);
      danger = std::max(danger, costOfRoom(room, berth) * (1 - ahead / kLeaderLookSeconds));
    }
    return danger;
  }

  /// Rolls a course out into `path_`, and returns what the traffic makes it cost. It gives up at `most`.
  double dangerOf(const EvasionCourse& course, double lag, double most) {
    const std::span<const double> looks = lookout_.looks();
    const double turn_rate = kEvasionTurnShare * config_.sharpestTurn() / config_.tick;
    Vec3 position = now_.position;
    Vec3 velocity = now_.velocity();
    Vec3 heading = nose_;
    double error = yawBetween(nose_, course.heading);
    double slope = now_.facing[1];
    double speed = now_.speed;
    double worst = 0;
    double sum = 0;
    for (steps_ = 0; looks[steps_] < horizon_ && worst + sum < most; ++steps_) {
      const double seconds = looks[steps_ + 1] - looks[steps_];
      const double ease = seconds / (seconds + lag);
      const double turn = fastClamp(error * ease, -turn_rate * seconds, turn_rate * seconds);
      const double gain = cruise_ * seconds / kEvasionSpeedUpSeconds;
      error -= turn;
      heading = yawed(heading, turn);
      slope += (slopeOn(course, position.y, speed) - slope) * ease;
      speed += fastClamp(course.speed - speed, -gain, gain);
      const Vec3 next_velocity = (heading * std::sqrt(1 - slope * slope) + Vec3{0, slope, 0}) * speed;
      const Vec3 next = position + (velocity + next_velocity) * (seconds / 2);
      const double danger = dangerInStep(steps_, position, next);
      worst = std::max(worst, danger);
      sum += kLingerCost * danger * seconds;
      path_[steps_] = position = next;
      velocity = next_velocity;
    }
    return worst + sum;
  }

  /// Returns what it costs that the last course to be rolled out runs into a fixed obstacle, if it does. The
  /// fish would be held up there, just when it must get away.
  [[nodiscard]] double costOfWalls() const {
    if (config_.obstacles.empty()) return 0;
    Vec3 from = now_.position;
    for (std::size_t step = 1; step < steps_; step += 2) {
      const Vec3 to = path_[step];
      if (length(to - now_.position) + radius_ > fish_.free_radius &&
          !config_.obstacles.isClear(from, to, fish_.size * config_.width / 2))
        return (kCrowdedCost + kTouchCost) * (1 - lookout_.looks()[step - 1] / horizon_);
      from = to;
    }
    return 0;
  }

  void consider(EvasionCourse course) {
    course.slope = fastClamp(course.slope, -kEvasionSlope, kEvasionSlope);
    course.speed =
        fastClamp(course.speed, std::min(kSlowestPace * cruise_, wish_.speed), kSprintPace * cruise_);
    double cost = changeCostOf(course);
    if (cost < best_cost_) cost += dangerOf(course, kEvasionLagSeconds, best_cost_ - cost);
    if (cost < best_cost_) cost += costOfWalls();
    if (cost >= best_cost_) return;
    best_ = course;
    best_cost_ = cost;
    has_better_ = true;
  }

  void considerWaysOut() {
    // Where two sides are as good, half of the fish take each.
    const double first_side = fish_.height_trait < 0 ? -1 : 1;
    for (const WayOut& way : kWaysOut) {
      const double speed = way.sprints ? kSprintPace * cruise_ : wish_.speed;
      for (const double side : {first_side, -first_side}) {
        // The turn is made in halves, since yawed falls short at large angles.
        const Vec3 heading = yawed(yawed(nose_, side * way.yaw / 2), side * way.yaw / 2);
        consider({heading, -way.slope * kEvasionSlope, speed, way.slope == 0});
        if (way.slope != 0) consider({heading, way.slope * kEvasionSlope, speed, false});
        if (way.yaw == 0) break;
      }
    }
    consider({nose_, 0, kSlowestPace * cruise_});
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

  const Config& config_;
  const Lookout& lookout_;
  const Fish& fish_;
  const Knot& now_;
  const DesiredMotion& desired_;
  double cruise_;
  Vec3 nose_;
  double radius_;
  double berth_;  // the length by which its berths are measured
  double ceiling_;
  double floor_ = -kInfinity;

  std::vector<const Sighting*> near_;
  bool heeds_leaders_ = false;
  double horizon_ = 0;
  std::array<Vec3, Lookout::kMostSteps> path_;  // the end of each step
  std::size_t steps_ = 0;

  EvasionCourse wish_;
  EvasionCourse last_;
  EvasionCourse best_;
  double best_cost_ = 0;
  bool has_better_ = false;
};

/// Returns false if no traffic can come near the course that a fish desires. Most fish end here.
bool mayMeetTraffic(const Lookout& lookout, const Fish& fish, const Knot& now, const DesiredMotion& desired) {
  const double speed = std::max<double>(desired.speed, now.speed);
  const double margin = (1 + kObstacleBerth * (1 + kBerthVariation)) * fish.size;
  const auto meets = [&](const Aabb& bounds, double seconds) {
    // The fish turns from its own way to the desired one, so it stays about between the two.
    const Vec3 own = now.nose() * (speed * seconds);
    const Vec3 wanted = desired.heading * (speed * seconds) + Vec3{0, desired.height - now.position.y, 0};
    const Aabb way{now.position + min(min(own, wanted), {}), now.position + max(max(own, wanted), {})};
    return intersect(grown(way, margin), bounds);
  };
  return meets(lookout.leaderBounds(), kLeaderLookSeconds) ||
         std::ranges::any_of(lookout.sightings(),
                             [&](const Sighting& seen) { return meets(seen.bounds, seen.horizon); });
}

}  // namespace

void evadeTraffic(const Config& config, const Lookout& lookout, double cruise, Fish& fish, const Knot& now,
                  DesiredMotion& desired) {
  if (mayMeetTraffic(lookout, fish, now, desired)) {
    Evader evader(config, lookout, cruise, fish, now, desired);
    if (evader.choose()) return evader.adopt(fish.evasion, desired);
  }
  fish.evasion.heading_x = fish.evasion.heading_z = 0;
}

}  // namespace jostle::school
