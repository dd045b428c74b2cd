// A run-up is a lead-in and then a rise. In the lead-in the fish sprints, and climbs or dips at a steady rate
// to the depth that the rise needs. In the rise it pulls up at a constant acceleration. The vertical speeds
// follow from the ballistic equations in closed form. Where the run-up ends decides which wave the fish
// meets, so on rough water a fixed-point iteration lays it a few times.
#include "school/steering/leaps/leap_run_up.h"

namespace jostle::school {
namespace {

/// During the run-up a fish turns at no more than this share of its sharpest turn.
constexpr double kRiseTurn = 0.7;
/// A dipping fish sinks at no more than this share of its level speed.
constexpr double kDipSlope = 0.55;
/// A fish climbs at no more than this share of its level speed before the rise, unless the leap is steeper.
constexpr double kLeadInSlope = 1.5;
/// A fish takes this long to ease into the lead-in's climb or dip.
constexpr double kLeadInEaseSeconds = 0.3;
/// A fish that is this much deeper than its leap is high counts as deep.
constexpr double kDeepWater = 3;
/// A leap that is more than this many times as fast as the fish cruises is a sprint. Up to the second share
/// of that may overlap the rise.
constexpr double kLeastSprint = 1.3;
constexpr double kSprintInRise = 0.35;
/// The run-up is laid at most this many times, until its height is right to within this share. Only
/// the first few passes may change the number of its segments, or they might never agree.
constexpr int kWavePasses = 6;
constexpr int kFreeWavePasses = 2;
constexpr double kHeightError = 0.01;
/// A leap is given up if its height is still wrong by this share of it.
constexpr double kMostHeightError = 0.05;
/// However the waves lie, the apex is above the exit by at least this share of the leap's height.
constexpr double kLeastClimbShare = 0.3;

/// The numbers of segments in the two parts of a run-up.
struct RunUpShape {
  int lead_in = 0;
  int rise = 0;
};

class RunUpBuilder {
 public:
  RunUpBuilder(LeapTrack& track, const Knot& now, double gravity)
      : track_(track),
        config_(track.config),
        request_(track.request),
        now_(now),
        tick_(config_.tick),
        gravity_(gravity),
        speed_(airSpeedOf(config_, request_)),
        heading_(normalized(level(now.nose()))),
        pace_(dot(now.velocity(), heading_)),
        rising_(now.velocity().y),
        sprint_(segmentsFor(sprintSeconds(config_, pace_, speed_))),
        longest_rise_(static_cast<int>(kLongestRiseSeconds / tick_)) {}

  bool build() {
    // The first guess is that the fish will meet the water that is over it now.
    const WaterBand water = config_.water.bandAt(now_.position, request_.time);
    // A swimmer that the water has fallen away from has had its splashes for this tick found already.
    if (config_.water.hasSurface() && now_.position.y > water.low) return false;
    trough_ = water.low - kLeastCover;
    exit_height_ = water.middle;
    apex_ = water.middle + request_.height;
    floor_ = track_.floorUnder(now_.position, kDeepWater + request_.height + speedAt(trough_) * 2 * tick_);
    for (int pass = 0; pass < kWavePasses; ++pass) {
      const bool kept = pass >= kFreeWavePasses && shape_ && lay(*shape_);
      if (!kept && !(request_.exit ? layOnTime() : laySoonest())) return false;
      if (config_.water.isFlat() || readWater()) break;
    }
    // Beside a step in the water there may be no leap of the right height. Only a set time outranks that.
    return track_.isSubmerged(0) &&
           (request_.exit || std::abs(height_error_) < kMostHeightError * request_.height);
  }

 private:
  [[nodiscard]] int segmentsFor(double seconds) const {
    return static_cast<int>(std::ceil(std::min(seconds, kLongestRunUpSeconds) / tick_));
  }

  /// Returns the vertical speed with which the parabola passes a height.
  [[nodiscard]] double speedAt(double height) const {
    return std::sqrt(2 * gravity_ * std::max(apex_ - height, 0.0));
  }

  /// Returns the vertical speed with which a steady rise of this many segments meets the parabola.
  [[nodiscard]] double steadyLaunch(const Knot& from, int segments) const {
    const double half_time = segments * tick_ / 2;
    const double left = std::max(apex_ - from.position.y - from.velocity().y * half_time, 0.0);
    return gravity_ * (std::sqrt(half_time * half_time + 2 * left / gravity_) - half_time);
  }

  /// Returns the segments of the longest steady rise that is still under the troughs at its end.
  [[nodiscard]] int steadyRise(const Knot& from) const {
    const double seconds =
        2 * (trough_ - from.position.y) / std::max(from.velocity().y + speedAt(trough_), 1e-9);
    return static_cast<int>(std::clamp<double>(seconds / tick_, 0, longest_rise_));
  }

  [[nodiscard]] double sharpestTurn() const {
    return std::min(kRiseTurn * config_.sharpestTurn(), kEasyPitchRate * tick_);
  }
  [[nodiscard]] bool sprints() const { return speed_ > kLeastSprint * request_.cruise; }

  /// Returns the segments in which a level fish pulls up in no hurry.
  [[nodiscard]] int easyRise() const {
    const double level_speed = speed_ + (std::max(pace_, 0.0) - speed_) * (sprints() ? kSprintInRise : 0.5);
    return std::clamp(segmentsFor(tick_ * speedAt(trough_) / (level_speed * track_.easyPitchOver(speed_))), 1,
                      longest_rise_);
  }

  /// Returns the segments of the longest rise that fits between the bed and the troughs.
  [[nodiscard]] int riseOverBed(double coast) const {
    const double launch = speedAt(trough_) + gravity_ * coast;
    const double room = apex_ - launch * launch / (2 * gravity_) - floor_;
    return static_cast<int>(std::clamp<double>(2 * room / (launch * tick_), 1, longest_rise_));
  }

  /// Lays the run-up that leaves the water as soon as it gracefully can.
  bool laySoonest() {
    // The flight starts and ends on a knot, so it goes under the troughs for some time at one end or the
    // other. Over a shallow bed, the two ends share that time.
    const double flight = 2 * speedAt(trough_) / (gravity_ * tick_);
    const int easy = easyRise();
    const bool shallow = riseOverBed(tick_) < std::max(easy, segmentsFor(kRecoverySeconds));
    coast_ = shallow && request_.glide == 0 ? tick_ * (std::ceil(flight) - flight) / 2 : 0;

    // Most fish are deep enough to rise at once.
    const int steady = steadyRise(now_);
    if (steady == longest_rise_) {
      // From far down, even the longest rise would end deep and leave a long coast. That fish must wait.
      const double end = now_.position.y + (rising_ + steadyLaunch(now_, steady)) * steady * tick_ / 2;
      if (trough_ - end > kDeepWater + request_.height) return false;
    }
    if (track_.isDart() && layDart()) return true;
    if (!shallow && steady >= std::max(easy, sprint_) && lay({0, steady})) return true;

    // The rest take the shortest lead-in that serves.
    const int rise = std::min(std::max(easy, steady - 1), riseOverBed(coast_));
    const int most = static_cast<int>(kLongestRunUpSeconds / tick_) - rise;
    for (int lead_in = std::max(1, sprint_ - rise); lead_in <= most; lead_in += 1 + lead_in / 4) {
      if (lay({lead_in, rise})) return true;
    }
    return false;
  }

  /// The fish dips if it must and pitches up, both at its own pace, and then sprints for the surface.
  bool layDart() {
    if (pace_ <= 0) return false;
    const double sharpest = sharpestTurn();
    for (int dip = 0; dip * tick_ < kLongestRunUpSeconds - kLongestRiseSeconds; dip += 1 + dip / 2) {
      track_.knots.assign(1, now_);
      track_.heading = heading_;
      double turn_left = request_.turn;
      const auto swim = [&](double slope) {
        const double turn = std::clamp(turn_left, -sharpest, sharpest);
        turn_left -= turn;
        track_.heading = yawed(track_.heading, turn);
        return track_.pitchToward(slope, pace_);
      };
      for (int n = 0; n < dip; ++n) swim(-kDipSlope);
      if (track_.knots.back().position.y < floor_) return false;
      while (!swim(speedAt(trough_) / speed_) && track_.hasTimeFor(1)) {
      }

      const Knot from = track_.knots.back();
      const int rise = steadyRise(from);
      if (rise == 0) continue;
      const double climb = from.velocity().y;
      const double launch = steadyLaunch(from, rise);
      for (int n = 1; n <= rise; ++n)
        track_.add(pace_ + (speed_ - pace_) * n / rise, climb + (launch - climb) * n / rise);
      shape_.reset();
      if (track_.isSmooth(0)) return true;
    }
    return false;
  }

  /// Lays a run-up after which the fish leaves the water at the requested time.
  bool layOnTime() {
    const double due = *request_.exit - request_.time;
    if (!(due > 0) || due > kLongestRunUpSeconds) return false;
    const double under_troughs = due - (speedAt(trough_) - speedAt(exit_height_)) / gravity_;
    const auto segments = static_cast<int>(std::floor(std::max(under_troughs, 0.0) / tick_));
    if (segments < std::max(2, sprint_)) return false;
    // The rise that suits the fish's depth comes first, and then ever sharper ones.
    const int longest = std::min({std::max(easyRise(), steadyRise(now_)), segments - 1,
                                  riseOverBed(under_troughs - segments * tick_)});
    for (int rise = longest; rise >= 1; rise -= 1 + rise / 4) {
      if (lay({segments - rise, rise})) return true;
    }
    return false;
  }

  /// Lays a run-up of this shape, and returns whether it is graceful.
  bool lay(RunUpShape shape) {
    const auto [lead_in, rise] = shape;
    const int segments = lead_in + rise;
    const int ease = std::min(lead_in, segmentsFor(kLeadInEaseSeconds));
    double launch = 0;       // the vertical speed at the end of the rise
    double climb = rising_;  // and that at its start
    if (lead_in == 0) {
      launch = steadyLaunch(now_, rise);
    } else {
      launch = request_.exit
                   ? speedAt(exit_height_) + gravity_ * (*request_.exit - request_.time - segments * tick_)
                   : speedAt(trough_) + gravity_ * coast_;
      const double way = apex_ - launch * launch / (2 * gravity_) - now_.position.y;
      climb = (2 * way / tick_ - rising_ * ease - launch * rise) / (2 * lead_in - ease + rise);
    }

    // A sprint comes as late as it can. But most of it is before the rise, or the fish would pitch too fast.
    const int latest = std::min(segments, lead_in + static_cast<int>(kSprintInRise * sprint_));
    const int sprint_start = sprints() ? std::max(0, latest - sprint_) : 0;
    const int sprint = sprints() ? std::clamp(sprint_, 1, segments) : segments;
    const auto levelSpeed = [&](int knot) {
      return pace_ +
             (speed_ - pace_) * std::clamp(static_cast<double>(knot - sprint_start) / sprint, 0.0, 1.0);
    };
    const double steepest = std::max(kLeadInSlope, launch / speed_);
    if (launch <= 0 || levelSpeed(1) <= 0) return false;
    if (lead_in > 0 && (climb < -kDipSlope * levelSpeed(ease) || climb > steepest * levelSpeed(ease)))
      return false;

    const double sharpest = sharpestTurn();
    const double turn = std::clamp(request_.turn / segments, -sharpest, sharpest);
    track_.knots.assign(1, now_);
    track_.heading = heading_;
    for (int n = 1; n <= segments; ++n) {
      track_.heading = yawed(track_.heading, turn);
      track_.add(levelSpeed(n), n <= lead_in ? rising_ + (climb - rising_) * std::min(n, ease) / ease
                                             : climb + (launch - climb) * (n - lead_in) / rise);
    }
    shape_ = shape;
    return track_.isSmooth(0);
  }

  /// Aims at the water that the run-up as laid would meet. Returns true if it was aimed at that already.
  bool readWater() {
    const Knot& launch = track_.knots.back();
    const double old_apex = apex_;
    const double old_exit = exit_height_;
    trough_ = track_.troughAt(launch.position, track_.time());
    exit_height_ = request_.exit ? track_.waterAhead(*request_.exit - track_.time()) : trough_;
    const double wanted = track_.waterAhead(launch.velocity().y / gravity_) + request_.height;
    height_error_ = apex_ - wanted;
    apex_ = std::max(wanted, exit_height_ + kLeastClimbShare * request_.height);
    return std::abs(apex_ - old_apex) < kHeightError * request_.height &&
           launch.position.y < trough_ + kLeastCover &&
           (!request_.exit || std::abs(exit_height_ - old_exit) < kHeightError * request_.height);
  }

  LeapTrack& track_;
  const Config& config_;
  const LeapRequest& request_;
  Knot now_;
  double tick_;
  double gravity_;
  double speed_;
  Vec3 heading_;
  double pace_;  // the fish's level speed now
  double rising_;
  int sprint_;  // the fewest segments in which it reaches its speed
  int longest_rise_;

  // These heights are what the run-up is aimed at.
  double apex_ = 0;
  double trough_ = 0;
  double exit_height_ = 0;
  double floor_ = 0;
  double height_error_ = 0;  // how much too high the leap is, as last laid
  double coast_ = 0;  // the seconds from the end of the rise to the troughs, after a lead-in with no set time
  std::optional<RunUpShape> shape_;  // the last that was laid, unless that was a dart
};

}  // namespace

bool layRunUp(LeapTrack& track, const Knot& now, double gravity) {
  return RunUpBuilder(track, now, gravity).build();
}

}  // namespace jostle::school
