// Chooses the time, height, speed and twist of a leap. The trajectory itself comes from leap_arc.cpp.
#include "school/steering/leap.h"

#include "base/random.h"
#include "school/steering/leap_arc.h"
#include "school/steering/leap_style.h"

namespace jostle::school {
namespace {

constexpr double kRetrySeconds = 0.25;
/// A fish that swims slower than this share of its cruising speed is being held up.
constexpr double kLeastLeapSpeed = 0.45;
/// Before an ordered leap a fish makes none of its own for this long, on top of the time that one would take.
constexpr double kOrderedLeadSeconds = 1.5;

/// Returns how long before an ordered leap a fish starts to heed it.
double noticeSeconds(const Config& config, double climb) {
  return kOrderedLeadSeconds + kLongestDipSeconds + kLongestRiseSeconds + 3 * climb + config.settings.glide;
}

/// Returns whether a fish tries a leap of its own accord in this tick.
bool feelsLikeLeaping(const Config& config, const Tick& tick, const Fish& fish, double cruise) {
  // A fish that is turning hard or held up would leap the wrong way, or from a standstill.
  const bool busy = !fish.on_course || tick.knots[fish.first_knot].speed < kLeastLeapSpeed * cruise ||
                    fish.route.isDetouring();
  // Whatever stops a leap is mostly still there a moment later, so a fish tries only now and then.
  const double pause = fish.fright >= 1 ? kRetrySeconds / 4 : kRetrySeconds;
  return fish.urge >= 0 && !busy &&
         (tick.index + fish.id) % static_cast<std::int64_t>(1 + pause / config.tick) == 0;
}

}  // namespace

double burstsSameUntil(const Config& config, const Bursts& bursts) {
  return bursts == config.bursts ? kInfinity : -kInfinity;
}

double cuesSameUntil(const Config& config, const FishOverride& old, const FishOverride& now) {
  const std::vector<double>& leaps = now.leaps;
  const auto [was, is] = std::mismatch(old.leaps.begin(), old.leaps.end(), leaps.begin(), leaps.end());
  const double first =
      std::min(was == old.leaps.end() ? kInfinity : *was, is == leaps.end() ? kInfinity : *is);
  // The highest leap that the fish could make needs the longest notice.
  constexpr auto kHeight = static_cast<std::size_t>(Control::kHeight);
  double highest = config.unkeyed[kHeight];
  for (const double height : config.keyed[kHeight].values) highest = std::max(highest, height);
  highest = old.height.value_or(highest * (1 + config.settings.variation));
  return first - noticeSeconds(config, climbSeconds(config, highest)) - config.tick;
}

std::optional<Fish> planLeap(const Config& config, const Steering& steering, const Tick& tick,
                             const Fish& fish, std::vector<Knot>& knots) {
  JOSTLE_ASSERT(mayLeap(config, fish));
  static const FishOverride none;
  const FishOverride* changes = config.overrideOf(fish.id);
  const FishOverride& own = changes != nullptr ? *changes : none;
  const KeyedValues& controls = steering.controls();
  const double time = config.timeOf(tick.index);
  const Knot& now = tick.knots[fish.first_knot];
  Random random(config.seed, fish.id, tick.index + 1);

  LeapRequest request = drawLeap(config, controls, fish, now, time, random);
  const double height = request.height;
  const double climb = climbSeconds(config, height);

  // Go on only if an ordered leap is near, or the fish feels like leaping.
  const double due =
      fish.cues.ordered_leaps < own.leaps.size() ? own.leaps[fish.cues.ordered_leaps] - time : kInfinity;
  const bool ordered = due < noticeSeconds(config, climb);
  const double cruise = own.speed.value_or(controls.speed);
  if (height <= 0 || (!ordered && !feelsLikeLeaping(config, tick, fish, cruise))) return {};

  // Take aim, and lay out the trajectory.
  const LeapReach reach = reachOf(config, request);
  request.turn = steering.turnForLeap(fish, now, reach.rise, reach.rest);
  const std::optional<AirTime> air = planLeapArc(config, now, request, knots);
  if (!air) return {};

  // An ordered leap waits until it would leave the water on time. Any other waits if it would leave the path.
  if (ordered && due > (air->take_off + 0.5) * config.tick) return {};
  Fish leaper = fish;
  if (!steering.keepsCourse(leaper, knots) && !ordered) return {};

  // The leap uses up one unit of urge on average. The spread keeps the school from falling into step.
  leaper.urge = std::max(-kMaxUrge, fish.urge - static_cast<float>(random.uniform(0.45, 1.55)));
  leaper.knot_count = static_cast<std::uint32_t>(knots.size());
  leaper.leap_segments = static_cast<std::uint16_t>(knots.size() - 1 - kStopSegments);
  leaper.cues.ordered_leaps += ordered ? 1 : 0;
  leaper.take_off = static_cast<float>(air->take_off);
  leaper.landing = static_cast<float>(std::max(air->landing, air->take_off + 1e-3));
  leaper.flourish = drawFlourish(config, controls, leaper, request, random);
  return leaper;
}

}  // namespace jostle::school
