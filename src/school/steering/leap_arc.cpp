// Builds a leap knot by knot. The speed at the end of the rise comes from the ballistic equations in closed
// form, and on a swell a fixed-point iteration finds the height of the wave under the apex.
#include "school/steering/leap_arc.h"

#include "school/avoidance/reservation.h"

namespace jostle::school {
namespace {

/// A rising fish turns at no more than this share of its sharpest turn.
constexpr double kRiseTurn = 0.7;
/// In one segment the vertical speed changes by at most this share of the level speed. With more, the fish
/// would pitch further than kLeastSegmentCosine allows.
constexpr double kMaxPitchOver = 0.7;
/// A dipping fish sinks at these shares of its level speed, in the first segment and in the rest.
constexpr double kFirstDipSlope = 0.25;
constexpr double kDipSlope = 0.5;
/// A fish that is this much deeper than its leap is high counts as deep.
constexpr double kDeepWater = 3;
constexpr int kSwellPasses = 3;
constexpr std::size_t kMaxLeapKnots = 1500;

class ArcBuilder {
 public:
  ArcBuilder(const Config& config, const LeapRequest& request, std::vector<Knot>& knots)
      : config_(config),
        tick_(config.tick),
        request_(request),
        speed_(std::max(request.speed, config.gravity * tick_ / kMaxPitchOver)),
        knots_(knots) {}

  std::optional<AirTime> build(const Knot& now) {
    // Gather speed under water. Where the apex falls depends on the rise, and its height on the wave there.
    double apex = request_.height;
    for (int pass = 0; pass < (config_.water.crest() > 0 ? kSwellPasses : 1); ++pass) {
      if (!windUp(now, apex)) return {};
      apex = request_.height + waterUnderApex();
    }
    // Fly, until the fish is under the troughs again.
    const AirTime air = fly(apex - request_.height);
    // Level out, and end at rest as every trajectory must.
    recover();
    if (knots_.size() >= kMaxLeapKnots || !isSmooth()) return {};
    return air;
  }

 private:
  /// Returns a height that is always under water.
  [[nodiscard]] double trough() const { return -config_.water.crest() - 0.02; }

  /// Appends a segment that ends with these level and vertical speeds.
  void addSegment(double level_speed, double rising) {
    const Vec3 velocity = heading_ * level_speed + Vec3{0, rising, 0};
    const double speed = std::sqrt(level_speed * level_speed + rising * rising);
    knots_.push_back(nextKnot(knots_.back(), velocity * (1 / speed), speed, tick_));
  }

  /// Starts the trajectory afresh with a rise. A fish that is too shallow to gather speed dips first, no
  /// further than it must. Returns false if no dip helps.
  bool windUp(const Knot& now, double apex) {
    for (int dip = 0; dip * tick_ < kLongestDipSeconds; dip += 1 + dip / 4) {
      knots_.assign(1, now);
      heading_ = normalized(level(now.nose()));
      const double pace = std::max(dot(now.velocity(), heading_), speed_ / 2);
      for (int n = 0; n < dip; ++n) addSegment(pace, -pace * (n == 0 ? kFirstDipSlope : kDipSlope));
      if (rise(apex) && isSmooth()) return true;
      if (now.position.y < -2 * apex - kDeepWater - config_.water.crest()) break;
    }
    return false;
  }

  /// Appends the longest steady rise that is still under water when the fish has the speed to reach the apex.
  /// Returns false if there is none.
  bool rise(double apex) {
    const Knot now = knots_.back();
    const double g = config_.gravity;
    const double rising = now.velocity().y;
    const double pace = dot(now.velocity(), heading_);
    int segments = 0;
    double launch = 0;  // the vertical speed at the end of the rise
    for (int n = 1; n * tick_ < kLongestRiseSeconds; ++n) {
      const double half_time = n * tick_ / 2;
      const double left = apex - now.position.y - rising * half_time;
      const double needed = g * (std::sqrt(half_time * half_time + 2 * std::max(left, 0.0) / g) - half_time);
      if (now.position.y + (rising + needed) * half_time > trough()) break;
      segments = n;
      launch = needed;
    }
    if (segments == 0 || launch <= 0) return false;
    // From far down, even the longest rise would end deep and leave a long coast. That fish must wait.
    const double coast = -(now.position.y + (rising + launch) * segments * tick_ / 2);
    if ((segments + 1) * tick_ >= kLongestRiseSeconds && coast > kDeepWater + apex + config_.water.crest())
      return false;

    const double sharpest = kRiseTurn * config_.sharpestTurn();
    const double turn = std::clamp(request_.turn / segments, -sharpest, sharpest);
    for (int n = 1; n <= segments; ++n) {
      heading_ = yawed(heading_, turn);
      addSegment(pace + (speed_ - pace) * n / segments, rising + (launch - rising) * n / segments);
    }
    return true;
  }

  /// Returns the height of the surface at the place and time of the apex that follows from the rise.
  [[nodiscard]] double waterUnderApex() const {
    const Knot& launch = knots_.back();
    const double climb = launch.velocity().y / config_.gravity;
    const double when = request_.time + static_cast<double>(knots_.size() - 1) * tick_ + climb;
    return config_.water.heightAt(launch.position + heading_ * (speed_ * climb), when);
  }

  /// Appends the flight and any glide. `water` is the height of the surface under the apex.
  AirTime fly(double water) {
    const double g = config_.gravity;
    const double glide = request_.glide;
    double rising = knots_.back().velocity().y;
    auto glide_segments = static_cast<int>(std::lround(glide / tick_));
    const auto height = [&] { return knots_.back().position.y; };
    const auto segments = [&] { return static_cast<double>(knots_.size() - 1); };
    const double apex = height() + rising * rising / (2 * g);
    // A glide sinks steadily, and loses at most half of the height above the crests.
    const double sink = std::min(g * tick_, 0.5 * (apex - config_.water.crest()) / std::max(glide, tick_));
    AirTime air;
    air.take_off = segments() + (rising - std::sqrt(2 * g * std::max(apex - water, 0.0))) / (g * tick_);
    while ((rising > 0 || height() > trough()) && knots_.size() < kMaxLeapKnots) {
      const bool glides = rising <= 0 && sink > 0 && glide_segments-- > 0;
      rising = glides ? -sink : rising - g * tick_;
      const double before = height();
      addSegment(speed_, rising);
      if (before > water)
        air.landing = segments() - std::max(0.0, water - height()) / std::max(before - height(), 1e-12);
    }
    return air;
  }

  void recover() {
    const double falling = knots_.back().velocity().y;
    const int segments = std::max({2, static_cast<int>(std::lround(kRecoverySeconds / tick_)),
                                   static_cast<int>(-falling / (kMaxPitchOver * speed_)) + 1});
    for (int n = segments - 1; n >= 0; --n) addSegment(speed_, falling * n / segments);
    const Vec3 nose = knots_.back().nose();
    knots_.resize(knots_.size() + kStopSegments);
    endWithStop(knots_, nose, tick_);
  }

  /// Returns whether every segment keeps to the limits of turn and length that avoidance relies on.
  [[nodiscard]] bool isSmooth() const {
    const auto kinked = [&](const Knot& a, const Knot& b) {
      return dot(a.nose(), b.nose()) < kLeastSegmentCosine || b.speed * tick_ > Dop::kLongestSegment;
    };
    return std::adjacent_find(knots_.begin(), knots_.end(), kinked) == knots_.end();
  }

  const Config& config_;
  double tick_;
  LeapRequest request_;
  double speed_;  // the level speed, raised where too slow a leap would flip over at the top
  std::vector<Knot>& knots_;
  Vec3 heading_;
};

}  // namespace

std::optional<AirTime> planLeapArc(const Config& config, const Knot& now, const LeapRequest& request,
                                   std::vector<Knot>& knots) {
  JOSTLE_ASSERT(request.height > 0);
  return ArcBuilder(config, request, knots).build(now);
}

}  // namespace jostle::school
