// The exact tests against traffic. The lookout's rough answers only rule out the tests that are not needed.
#include "school/steering/traffic/traffic.h"

#include "school/steering/traffic/evasion.h"
#include "school/steering/traffic/rollout.h"

namespace jostle::school {
namespace {

// These are the water that is kept between a fish's body and the traffic, in the fish's lengths.
constexpr double kSwimTrafficMargin = 0.04;
constexpr double kLeapLeaderMargin = 0.1;
constexpr double kLeapObstacleMargin = 0.4;
constexpr double kStartTrafficMargin = 0.2;
/// A touch is over once the fish has this much water round it.
constexpr double kTouchOverMargin = 0.05;
/// The lookout is trusted where it sees this many lengths of room beyond a fish's reach.
constexpr double kLookoutError = 0.5;

/// After a leap, a fish must be able to swim straight on for this share of the time that it looks ahead. It
/// would otherwise land just where it is too late to get away.
constexpr double kLandingShare = 0.6;
constexpr double kStartClearSeconds = 0.6;
/// The look-ahead at leaders grows in steps of this many seconds, since each costs a tick's work again.
constexpr double kLookAheadStep = 0.5;
constexpr std::size_t kFishPerMissTask = 512;

/// A fish that has been kept from its course looks for another swim if the one that it holds costs this much.
constexpr double kEscapeCost = 1;
/// It then tries these shares of its limits, the mildest first.
constexpr std::array kEscapeTurns{0.0, 0.5, -0.5, 1.0, -1.0};
constexpr std::array kEscapePitches{0.0, -0.7, 0.7};
constexpr std::array kEscapePaces{0.0, 1.0, -1.0};
/// A swim at one of those limits costs this much, and one that is sure to be touched costs the second.
constexpr double kEscapeEffortCost = 0.2;
constexpr double kSureTouchCost = 100;

/// Returns a capsule that swims level and straight on from a point.
MovingCapsule straightOn(const Config& config, Vec3 start, Vec3 heading, double speed, double size,
                         double begin, double seconds, double margin) {
  return {begin,
          seconds,
          start,
          heading * (speed * seconds),
          {},
          heading,
          heading,
          config.halfSpine(size),
          size * (config.bodyRadius() + margin)};
}

std::optional<double> earlierOf(std::optional<double> a, std::optional<double> b) {
  return a && (!b || *a <= *b) ? a : b;
}

std::optional<double> firstLeaderTouch(const Config& config, const MovingCapsule& capsule) {
  std::optional<double> first;
  for (const auto& leader : config.leaders.all) {
    leader->forEachSlab(capsule.begin, capsule.end(), [&](const LeaderSlab& slab, double from, double until) {
      slab.forEachNear(capsule.bounds(), [&](const MovingCapsule& other) {
        first = earlierOf(first, firstTouch(capsule, other, from, until));
      });
    });
  }
  return first;
}

/// Returns whether any traffic touches a capsule at its first instant, or has it inside.
bool isHeldByTraffic(const Config& config, const MovingCapsule& capsule) {
  const Spine spine = capsule.spineAt(0);
  const auto holds = [&](const MovingMesh& mesh) { return mesh.holds(spine, capsule.radius, capsule.begin); };
  bool held = std::ranges::any_of(config.moving_obstacles.all, holds);
  for (const auto& leader : config.leaders.all) {
    leader->forEachSlab(capsule.begin, capsule.begin, [&](const LeaderSlab& slab, double time, double) {
      slab.forEachNear(capsule.bounds(), [&](const MovingCapsule& other) {
        held |= distanceBetween(spine, other.spineAt(other.shareAt(time))) < capsule.radius + other.radius;
      });
    });
  }
  return held;
}

}  // namespace

void Traffic::prepare(const Tick& tick) {
  empty_ = config_.moving_obstacles.all.empty() && config_.leaders.all.empty();
  if (empty_) return;
  const double time = config_.timeOf(tick.index);
  cruise_ = config_.control(Control::kSpeed, time);
  leader_seconds_ = config_.leaders.look_ahead.seconds();
  lookout_.prepare(time);
}

/// Returns the school's speed, or more for a fish that already wants to go faster than a sprint.
double Traffic::cruiseOf(const DesiredMotion& desired) const {
  return std::max({cruise_, desired.speed / kSprint, kLeastEvasionCruise});
}

void Traffic::steer(Fish& fish, const Knot& now, DesiredMotion& desired) const {
  evadeTraffic(config_, lookout_, cruiseOf(desired), fish, now, desired);

  const double seconds = lookout_.looks()[kSwimKnots - 1];
  const double reach = std::max<double>(std::abs(now.speed), desired.speed) * seconds + fish.size;
  const Aabb box = grown({now.position, now.position}, reach);
  const auto enters = [&](const Sighting& sighting) {
    return lookout_.mayEnter(sighting, box, lookout_.time(), lookout_.time() + seconds);
  };
  // No swim is clear for a fish that is being touched, and it must be free to get out.
  const bool wary =
      fish.evasion.is_touched == 0 && (fish.evasion.isEvading() || intersect(box, lookout_.leaderBounds()) ||
                                       std::ranges::any_of(lookout_.sightings(), enters));
  fish.evasion.is_wary = wary ? 1 : 0;
}

MovingCapsule Traffic::capsuleOf(const Fish& fish, Trajectory trajectory, std::size_t segment,
                                 double margin) const {
  const double begin = lookout_.time() + static_cast<double>(segment) * config_.tick;
  const Segment way(trajectory, segment, config_.tick);
  return {begin,
          config_.tick,
          way.start,
          way.linear,
          way.square,
          trajectory[segment].nose(),
          trajectory[segment + 1].nose(),
          config_.halfSpine(fish.size),
          config_.bodyRadius(fish.size) + margin * fish.size};
}

bool Traffic::touches(const Sighting& sighting, const MovingCapsule& capsule) const {
  return lookout_.mayEnter(sighting, capsule.bounds(), capsule.begin, capsule.end()) &&
         sighting.obstacle->firstTouch(capsule);
}

bool Traffic::isSwimClear(const Fish& fish, Trajectory swim) const {
  const double enough = fish.size / 2 + kLookoutError;
  for (std::size_t segment = 0; segment + 1 < swim.size(); ++segment) {
    // The first segment has no margin, so that a fish which has lost its margin can still move away.
    const MovingCapsule capsule = capsuleOf(fish, swim, segment, segment == 0 ? 0 : kSwimTrafficMargin);
    for (const Sighting& sighting : lookout_.sightings()) {
      const double room =
          Lookout::roomBeside(sighting.glimpses[segment], capsule.start, swim[segment + 1].position, enough);
      if (room < enough && sighting.obstacle->firstTouch(capsule)) return false;
    }
    if (firstLeaderTouch(config_, capsule)) return false;
  }
  return true;
}

void Traffic::escape(const Fish& fish, Trajectory held, const DesiredMotion& desired,
                     const SwimChoice& choice) const {
  Rollout rollout(config_, lookout_, cruiseOf(desired), fish, held[0], desired);
  // A fish that could stop untouched never gives that up. Any other does better to flee than to stop.
  const bool can_stop = isSwimClear(fish, held);
  const auto costOfTouch = [&](Trajectory swim) {
    if (can_stop) return isSwimClear(fish, swim) ? 0 : kInfinity;
    return isSwimClear(fish, swim.first(2)) ? 0 : kSureTouchCost;
  };
  double best = rollout.dangerAfter(held[1], kInfinity);
  if (can_stop && best < kEscapeCost) return;
  best += costOfTouch(held);
  for (const double pace : kEscapePaces) {
    for (const double turn : kEscapeTurns) {
      for (const double pitch : kEscapePitches) {
        double cost = kEscapeEffortCost * lengthSq({turn, pitch, pace});
        if (cost >= best) continue;
        const Trajectory swim = choice.layOut(turn, pitch, pace);
        cost += rollout.dangerAfter(swim[1], best - cost);
        if (cost < best) cost += costOfTouch(swim);
        if (cost < best && choice.take()) best = cost;
      }
    }
  }
}

bool Traffic::isLeapClear(const Fish& fish, Trajectory leap) const {
  if (empty_) return true;
  // The stop that ends the trajectory is left out, since the fish plans anew before it.
  const std::size_t segments = leap.size() - 1 - kStopSegments;
  const double seconds = static_cast<double>(segments) * config_.tick;
  const Knot& last = leap[segments];
  const auto landing = [&](double horizon, double margin) {
    return straightOn(config_, last.position, headingOf(last.nose()), std::min<double>(last.speed, cruise_),
                      fish.size, lookout_.time() + seconds, kLandingShare * horizon, margin);
  };

  for (const Sighting& sighting : lookout_.sightings()) {
    config_.moving_obstacles.look_ahead.extendTo(seconds + kLandingShare * sighting.horizon);
    if (touches(sighting, landing(sighting.horizon, kLeapObstacleMargin))) return false;
    for (std::size_t segment = 0; segment < segments; ++segment) {
      if (touches(sighting, capsuleOf(fish, leap, segment, kLeapObstacleMargin))) return false;
    }
  }

  if (config_.leaders.all.empty()) return true;
  // If the leaders have not been fetched so far ahead, the timeline fetches them and runs this tick again.
  const double needed = seconds + kLandingShare * kLeaderLookSeconds;
  if (needed > leader_seconds_) {
    config_.leaders.look_ahead.extendTo(needed + kLookAheadStep);
    return false;
  }
  for (std::size_t segment = 0; segment < segments; ++segment) {
    if (firstLeaderTouch(config_, capsuleOf(fish, leap, segment, kLeapLeaderMargin))) return false;
  }
  return !firstLeaderTouch(config_, landing(kLeaderLookSeconds, kLeapLeaderMargin));
}

/// Returns when a touch begins in a fish's first segment, unless an earlier one is still going on.
std::optional<double> Traffic::findNewTouch(const Tick& tick, Fish& fish) const {
  const Trajectory trajectory = tick.trajectoryOf(fish);
  const MovingCapsule capsule = capsuleOf(fish, trajectory, 0, 0);
  if (fish.evasion.is_touched != 0 &&
      isHeldByTraffic(config_, capsuleOf(fish, trajectory, 0, kTouchOverMargin)))
    return {};
  std::optional<double> first = firstLeaderTouch(config_, capsule);
  for (const Sighting& sighting : lookout_.sightings()) {
    if (intersect(capsule.bounds(), sighting.glimpses[0].bounds))
      first = earlierOf(first, sighting.obstacle->firstTouch(capsule));
  }
  if (tick.index == 0 && isHeldByTraffic(config_, capsule)) first = capsule.begin;
  fish.evasion.is_touched = first ? 1 : 0;
  return first;
}

void Traffic::findMisses(Tick& tick, Workers& workers) const {
  if (empty_) return;
  std::vector<std::vector<Miss>> found((tick.fish.size() + kFishPerMissTask - 1) / kFishPerMissTask);
  workers.forEachInBatches(tick.fish.size(), kFishPerMissTask, [&](std::size_t row) {
    if (const std::optional<double> time = findNewTouch(tick, tick.fish[row]))
      found[row / kFishPerMissTask].push_back({MissKind::kObstacle, tick.fish[row].id, *time});
  });
  for (const std::vector<Miss>& misses : found)
    tick.misses.insert(tick.misses.end(), misses.begin(), misses.end());
}

bool startsClearOfTraffic(const Config& config, Vec3 point, Vec3 heading, double size) {
  if (config.moving_obstacles.all.empty() && config.leaders.all.empty()) return true;
  const MovingCapsule capsule =
      straightOn(config, point, heading, config.control(Control::kSpeed, config.start_time), size,
                 config.start_time, kStartClearSeconds, kStartTrafficMargin);
  const auto touches = [&](const MovingMesh& mesh) {
    if (!intersect(capsule.bounds(), mesh.boundsDuring(capsule.begin, capsule.end()))) return false;
    // A bulky obstacle swallows most of the places that it touches, which one look at the end shows.
    return mesh.holds(capsule.spineAt(1), capsule.radius, capsule.end()) || mesh.firstTouch(capsule);
  };
  return std::ranges::none_of(config.moving_obstacles.all, touches) && !firstLeaderTouch(config, capsule) &&
         !isHeldByTraffic(config, capsule);
}

}  // namespace jostle::school
