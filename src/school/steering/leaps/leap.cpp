// Chooses the time, height, speed and twist of a leap. The trajectory itself comes from leap_arc.cpp.
#include "school/steering/leaps/leap.h"

#include "base/random.h"
#include "school/avoidance/obstacle_clearance.h"
#include "school/steering/leaps/leap_arc.h"
#include "school/steering/leaps/leap_room.h"
#include "school/steering/leaps/leap_style.h"

namespace jostle::school {
namespace {

constexpr double kRetrySeconds = 0.25;
/// A fish that swims slower than this share of its cruising speed is being held up.
constexpr double kLeastLeapSpeed = 0.45;
/// A cramped fish tries this many heights at once. Each is a random share of the last, between these two,
/// since whether a leap fits also depends on how its knots fall.
constexpr int kHeightTries = 4;
constexpr double kLeastKeptHeight = 0.65;
constexpr double kMostKeptHeight = 0.9;
/// No leap is lowered below this share of the fish's length, at which its belly just clears the water.
constexpr double kLowestLeap = 0.15;

/// Returns whether a fish tries a leap of its own accord in this tick.
bool feelsLikeLeaping(const Config& config, const Tick& tick, const Fish& fish, double cruise) {
  // A fish that is turning hard or held up would leap the wrong way, or from a standstill.
  const bool busy =
      !fish.on_course || tick.knots[fish.first_knot].speed < kLeastLeapSpeed * cruise || fish.route.swerving;
  // Whatever stops a leap is mostly still there a moment later, so a fish tries only now and then.
  const double pause = fish.fright >= 1 ? kRetrySeconds / 4 : kRetrySeconds;
  return !busy && (tick.index + fish.id) % static_cast<std::int64_t>(1 + pause / config.tick) == 0;
}

}  // namespace

std::optional<Fish> planLeap(const Config& config, const Steering& steering, const Tick& tick,
                             const Fish& fish, std::vector<Knot>& knots) {
  JOSTLE_ASSERT(mayLeap(fish));
  const KeyedValues& controls = steering.controls();
  if (!feelsLikeLeaping(config, tick, fish, cruiseOf(config, controls, fish.id))) return {};
  const Knot& now = tick.knots[fish.first_knot];
  Random random(config.seed, fish.id, tick.index + 1);
  LeapRequest request = drawLeap(config, controls, fish, now, config.timeOf(tick.index), random);
  if (request.height <= 0) return {};

  // Over a shallow bed or under a low lid, a fish makes a lower leap rather than none.
  const std::optional<double> room = roomToLeap(config, now, request);
  const double lowest = std::min(request.height, kLowestLeap * fish.size);
  const auto lowered = [&](double height) {
    return std::max(lowest, height * random.uniform(kLeastKeptHeight, kMostKeptHeight));
  };
  if (room && *room < request.height) request.height = lowered(*room / kMostKeptHeight);

  // Take aim, and lay out the trajectory.
  std::optional<AirTime> air;
  for (int tries = 1;; ++tries) {
    const LeapReach reach = reachOf(config, request);
    request.turn = steering.turnForLeap(fish, now, reach.rise, reach.rest);
    air = planLeapArc(config, now, request, knots);
    if (air && (!room || !config.settings.avoid || isClearOfObstacles(config, fish, knots))) break;
    if (!room || tries == kHeightTries || request.height == lowest) return {};
    request.height = lowered(request.height);
  }

  // The leap waits if it would leave its course.
  Fish leaper = fish;
  if (!steering.keepsCourse(leaper, knots)) return {};

  // The leap uses up one unit of urge on average. The spread keeps the school from falling into step.
  leaper.urge = std::max(-kMaxUrge, fish.urge - static_cast<float>(random.uniform(0.45, 1.55)));
  commitTo(knots, leaper);
  setAirTime(*air, leaper);
  leaper.flourish = drawFlourish(config, controls, leaper, request, random);
  return leaper;
}

}  // namespace jostle::school
