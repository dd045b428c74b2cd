// Lays a leap knot by knot, from the end of its run-up: the climb, the glide, the dive and the recovery.
#include "school/steering/leaps/leap_arc.h"

#include "base/roots.h"
#include "school/steering/leaps/leap_run_up.h"

namespace jostle::school {
namespace {

/// A flying fish leaves the water no steeper than this slope, which is 32 degrees. Its wings make up the rest
/// of the height, but they leave it at least this share of its weight.
constexpr double kSteepestGliderExit = 0.62;
constexpr double kLeastGliderWeight = 0.25;
/// A glider steers for the water that is this many seconds ahead, and eases into a change in the second time.
constexpr double kGlideLookSeconds = 0.45;
constexpr double kGlideEaseSeconds = 0.08;
/// A glider follows a wave down by no more than this slope, on top of its own sinking, and up by the second.
constexpr double kGlideDownSlope = 0.1;
constexpr double kGlideUpSlope = 0.35;
/// Finding where a glider lands takes this many looks at the water.
constexpr int kLandingLooks = 2;
/// After it lands a fish follows the slope of the water, up to this.
constexpr double kSteepestRecovery = 0.3;
/// A fish levels out by no more than gravity, or this many times its level speed in a second if that is more.
constexpr double kLevellingRate = 4;
/// A sprint from rest takes the first time, and slowing to rest again the second. A small fish is quicker, or
/// its leap would be many times as long as its flight: it gains at least the first share of gravity, and
/// loses at least the second.
constexpr double kSprintSeconds = 0.8;
constexpr double kSlowingSeconds = 1.7;
constexpr double kLeastSprintGravity = 1;
constexpr double kLeastSlowingGravity = 0.6;
/// By the time that it is level, a fish has done at most this share of its slowing.
constexpr double kSlowedWhileLevelling = 0.3;
/// After a dart, a fish sinks on for about this many ticks as it levels out.
constexpr double kDartLevellingTicks = 3;
/// A fish that has landed keeps at least this speed, so that it has a heading.
constexpr double kLeastLandedSpeed = 1;
/// A leap may take this many seconds beyond its run-up, its climb, its glide and its fall, to get under the
/// troughs and to slow.
constexpr double kLongestLandingSeconds = 3;

/// Returns what a fish slows by as it climbs: gravity, less what a glider's wings carry.
double climbGravity(const Config& config, const LeapRequest& request) {
  if (request.glide == 0 || config.air_speed == 0) return config.gravity;
  const double rising = kSteepestGliderExit * airSpeedOf(config, request);
  return std::clamp(rising * rising / (2 * request.height), kLeastGliderWeight * config.gravity,
                    config.gravity);
}

class FlightBuilder {
 public:
  explicit FlightBuilder(LeapTrack& track)
      : track_(track),
        config_(track.config),
        request_(track.request),
        tick_(config_.tick),
        speed_(length(level(last().velocity()))),
        rising_(last().velocity().y) {}

  /// With `rounds_out`, the climb ends level on a knot. A glide then starts from the full height.
  std::optional<AirTime> build(double climb_gravity, bool rounds_out) {
    const std::size_t launch = track_.knots.size() - 1;
    // Climb to the apex, glide if asked to, and fall until the fish is under the troughs.
    climb(climb_gravity * tick_, rounds_out);
    const std::size_t top = track_.knots.size() - 1;
    glide();
    while (last().position.y > track_.troughAt(last().position, track_.time())) {
      if (!track_.hasTimeFor(1)) return {};
      fly(rising_ - config_.gravity * tick_);
    }
    const std::size_t under = track_.knots.size() - 1;
    // Level out and slow down, and end at rest as every trajectory must.
    if (top == launch || !recover() || !track_.isSmooth(launch)) return {};
    const Vec3 nose = last().nose();
    track_.knots.resize(track_.knots.size() + kStopSegments);
    endWithStop(track_.knots, nose, tick_);
    // A fish that came to rest beyond a step in the water would be left swimming in the air.
    if (!track_.isSubmerged(under)) return {};
    // The air time only paces the fish's twist, so the water under the apex serves for all but a glide's end.
    const Knot& past_apex = track_.knots[top];
    const double falling = past_apex.velocity().y;
    const double water = past_apex.position.y + falling * falling / (2 * climb_gravity) - request_.height;
    return AirTime{crossingBetween(launch, top, water, 0),
                   crossingBetween(under, top - 1, water, request_.glide > 0 ? kLandingLooks : 0)};
  }

 private:
  [[nodiscard]] const Knot& last() const { return track_.knots.back(); }
  [[nodiscard]] double altitude() const { return last().position.y - track_.waterAhead(0); }

  /// Appends a segment that ends at this vertical speed.
  void fly(double rising) {
    rising_ = rising;
    track_.add(speed_, rising);
  }

  /// Returns about when the fish crosses the surface, in ticks, between a knot that is under water and one
  /// near the top of the flight. `water` is a guess at the surface's height, and each look improves it.
  [[nodiscard]] double crossingBetween(std::size_t wet, std::size_t dry, double water, int looks) const {
    const std::vector<Knot>& knots = track_.knots;
    const auto beyond = [&](std::size_t knot) { return wet < dry ? knot + 1 : knot - 1; };
    const double forward = wet < dry ? 1 : -1;
    for (int look = looks;; --look) {
      std::size_t knot = wet;
      while (beyond(knot) != dry && knots[beyond(knot)].position.y < water) knot = beyond(knot);
      const Vec3 travel = knots[knot].velocity() * (forward * tick_);
      const double bend = (knots[beyond(knot)].velocity().y * forward * tick_ - travel.y) / 2;
      const double depth = water - knots[knot].position.y;
      const double share = depth > 0 ? std::min(1.0, firstRoot(-bend, -travel.y, depth)) : 0;
      const double ticks = static_cast<double>(knot) + forward * share;
      if (look == 0) return ticks;
      water = config_.water.heightAt(knots[knot].position + travel * share, request_.time + ticks * tick_);
    }
  }

  /// In each segment of the climb, the vertical speed falls by `loss`.
  void climb(double loss, bool rounds_out) {
    while (rising_ > (rounds_out ? 2 * loss : 0) && track_.hasTimeFor(1)) fly(rising_ - loss);
    if (!rounds_out) return;
    // These two segments gain the height that the parabola would have gained.
    if (rising_ > loss) fly(rising_ * (rising_ / loss - 1) / 2);
    fly(0);
  }

  /// A glider sinks steadily toward the water, and rides up over the waves in its way. A wave that it cannot
  /// clear ends the glide.
  void glide() {
    const auto segments = static_cast<int>(std::lround(request_.glide / tick_));
    if (segments == 0 || altitude() <= 0) return;
    const double seconds = segments * tick_;
    const double ease = tick_ / (tick_ + kGlideEaseSeconds);
    const double end = std::min(request_.skim * request_.height, altitude());
    // The fish may already be falling a little, and the glide's slope starts from where that leaves it.
    const double start = std::max(end, altitude() + rising_ * (tick_ / 2 + kGlideEaseSeconds));
    const double sink = (start - end) / seconds;
    const double sharpest = config_.sharpestTurn() / 2;
    const double turn = std::clamp(request_.veer / segments, -sharpest, sharpest);
    for (int n = 0; n < segments && altitude() > 0 && track_.hasTimeFor(1 + kGlideLookSeconds / tick_); ++n) {
      const auto risingToClear = [&](double ahead, double share) {
        const double clearance = std::max(end / 2, start - sink * (n * tick_ + ahead));
        return (track_.waterAhead(ahead) + share * clearance - last().position.y) / ahead;
      };
      const double wanted =
          std::clamp(std::max(risingToClear(kGlideLookSeconds, 1), risingToClear(kGlideLookSeconds / 2, 0.7)),
                     -sink - kGlideDownSlope * speed_, kGlideUpSlope * speed_);
      const double most = std::min(config_.gravity * tick_, pitchOver(config_, kEasyPitchRate) * speed_);
      track_.heading = yawed(track_.heading, turn);
      fly(rising_ + std::clamp((wanted - rising_) * ease, -most, most));
    }
  }

  /// The fish slows along its dive, and levels out. Returns false, having done nothing, if the bed is near.
  bool recoverFromDart(double cruise) {
    const int slowing =
        std::max(2, static_cast<int>(std::ceil(sprintSeconds(config_, speed_, cruise) / tick_)));
    const double depth = -rising_ * tick_ * (slowing / 2.0 + kDartLevellingTicks * cruise / speed_);
    if (track_.floorUnder(last().position, depth) > -kInfinity ||
        !track_.hasTimeFor(slowing + kRecoverySeconds / tick_))
      return false;
    for (int n = 1; n <= slowing; ++n) {
      const double level_speed = speed_ + (cruise - speed_) * n / slowing;
      track_.add(level_speed, rising_ * level_speed / speed_);
    }
    while (!track_.pitchToward(0, cruise) && track_.hasTimeFor(1)) {
    }
    return true;
  }

  /// The fish levels out as gently as the bed allows, and slows to its cruising speed.
  bool recover() {
    const Vec3 start = last().position;
    const double cruise = std::min(speed_, std::max(request_.cruise, kLeastLandedSpeed));
    const int slowing = static_cast<int>(std::ceil(slowingSeconds(config_, speed_, cruise) / tick_));
    if (track_.isDart() && recoverFromDart(cruise)) return true;
    const double levelling_speed = speed_ - kSlowedWhileLevelling * (speed_ - cruise);
    const auto levellingAt = [&](double pitch_over) {
      return std::max(1, static_cast<int>(std::ceil(-rising_ / (levelling_speed * pitch_over))));
    };
    const double seconds = std::max(std::min(kRecoverySeconds, -rising_ / config_.gravity),
                                    -rising_ / std::max(config_.gravity, kLevellingRate * speed_));
    const int easy = std::max(
        {2, static_cast<int>(std::lround(seconds / tick_)), levellingAt(track_.easyPitchOver(speed_))});

    // See how the water slopes, and how deep the bed is where the fish will be lowest.
    const double way = std::max(easy, slowing) * tick_ * (speed_ + cruise) / 2;
    const double fall =
        track_.troughAt(start + track_.heading * way, track_.time()) - track_.troughAt(start, track_.time());
    const double slope = std::clamp(fall / way, -kSteepestRecovery, kSteepestRecovery);
    const double depth = -rising_ * easy * tick_ / 2;
    const double floor =
        std::max(track_.floorUnder(start, depth),
                 track_.floorUnder(start + track_.heading * (speed_ * easy * tick_ / 2), depth));
    const auto fits =
        static_cast<int>(easy * std::clamp((start.y - floor) / std::max(depth, 1e-9), 0.0, 1.0));
    const int levelling = std::max(fits, levellingAt(pitchOver(config_, kFastestPitchRate)));

    // A fish that slowed first would have to plunge deep, since it could then only level out slowly.
    const int delay =
        slowing == 0 ? 0 : std::max(0, levelling - static_cast<int>(kSlowedWhileLevelling * slowing));
    const auto levelSpeed = [&](int n) {
      return n >= delay + slowing ? cruise : speed_ + (cruise - speed_) * std::max(n - delay, 0) / slowing;
    };
    const int segments = std::max(levelling, delay + slowing);
    if (!track_.hasTimeFor(segments)) return false;
    for (int n = 1; n <= segments; ++n) {
      const double left = std::max(0.0, 1 - static_cast<double>(n) / levelling);
      // It climbs with the water only if it would otherwise meet the bed.
      const double follow = (slope < 0 || floor > -kInfinity ? slope : 0) * levelSpeed(n);
      track_.add(levelSpeed(n), follow + (rising_ - follow) * left);
    }
    return true;
  }

  LeapTrack& track_;
  const Config& config_;
  const LeapRequest& request_;
  double tick_;
  double speed_;   // the level speed
  double rising_;  // the vertical speed at the last knot
};

}  // namespace

double longestLeapSeconds(const Config& config, double height) {
  // A glider may take twice as long to climb as to fall.
  return kLongestRunUpSeconds + 3 * climbSeconds(config, height) +
         config.settings.glide * (1 + config.settings.variation) + kLongestLandingSeconds;
}

double airSpeedOf(const Config& config, const LeapRequest& request) {
  return std::max(request.speed, config.gravity * config.tick / pitchOver(config, kFastestPitchRate));
}

double sprintSeconds(const Config& config, double from, double to) {
  return std::abs(to - from) /
         std::max(std::max(from, to) / kSprintSeconds, kLeastSprintGravity * config.gravity);
}

double slowingSeconds(const Config& config, double from, double to) {
  return (from - to) / std::max(from / kSlowingSeconds, kLeastSlowingGravity * config.gravity);
}

std::optional<AirTime> planLeapArc(const Config& config, const Knot& now, const LeapRequest& request,
                                   std::vector<Knot>& knots) {
  JOSTLE_ASSERT(request.height > 0);
  LeapTrack track(config, request, knots);
  const double gravity = climbGravity(config, request);
  if (!layRunUp(track, now, gravity)) return {};
  return FlightBuilder(track).build(gravity, request.glide >= config.tick);
}

std::optional<AirTime> finishLeapArc(const Config& config, const LeapRequest& request,
                                     std::vector<Knot>& knots) {
  JOSTLE_ASSERT(!knots.empty());
  LeapTrack track(config, request, knots);
  if (isVertical(knots.back().velocity()) || !track.isSmooth(0)) return {};
  track.heading = normalized(level(knots.back().velocity()));
  return FlightBuilder(track).build(config.gravity, false);
}

}  // namespace jostle::school
