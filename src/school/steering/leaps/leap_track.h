// The knots of a leap while they are being laid, and the limits that all parts of a leap keep to.
#pragma once

#include "school/avoidance/reservation.h"
#include "school/steering/headroom.h"
#include "school/steering/leaps/leap_arc.h"

namespace jostle::school {

/// A leaper's nose turns by at most this many radians a second, which is 17 degrees in a frame of film. Where
/// there is room, it pulls up at no more than the second rate.
inline constexpr double kFastestPitchRate = 7;
inline constexpr double kEasyPitchRate = 3.5;
/// In one segment the vertical speed changes by at most this share of the level speed. With more, the fish
/// could pitch further than kLeastSegmentCosine allows.
inline constexpr double kMaxPitchOver = 0.8;
/// A knot that must be under water is at least this far under the troughs.
inline constexpr double kLeastCover = 0.02;

/// Returns the most that the vertical speed changes in a segment at a rate of pitch, for a level speed of 1.
inline double pitchOver(const Config& config, double rate) {
  return std::min(kMaxPitchOver, 0.97 * rate * config.tick);
}

class LeapTrack {
 public:
  LeapTrack(const Config& of_school, const LeapRequest& asked, std::vector<Knot>& laid)
      : config(of_school), request(asked), knots(laid) {}

  [[nodiscard]] double segments() const { return static_cast<double>(knots.size() - 1); }
  [[nodiscard]] double timeOf(std::size_t knot) const {
    return request.time + static_cast<double>(knot) * config.tick;
  }
  /// Returns the time of the last knot.
  [[nodiscard]] double time() const { return timeOf(knots.size() - 1); }

  /// Returns what pitchOver does for a pull that is in no hurry. A fish that pitches faster than the easy
  /// rate at the top of its flight may pull up as fast.
  [[nodiscard]] double easyPitchOver(double speed) const {
    return pitchOver(config, std::clamp(config.gravity / speed, kEasyPitchRate, kFastestPitchRate));
  }

  /// Returns whether the leap is a dart: a tiny fish's, which gravity makes much faster than was asked. Such
  /// a fish pitches while it is slow, and changes its speed along a straight line, to save room.
  [[nodiscard]] bool isDart() const {
    const double speed = airSpeedOf(config, request);
    return speed > kLeastDart * request.speed &&
           config.gravity * climbSeconds(config, request.height) < kSteepestDart * speed;
  }

  /// Appends a segment at a level speed, in which the slope changes toward `slope` as far as it gracefully
  /// can. Returns whether it got there.
  bool pitchToward(double slope, double level_speed) {
    const Vec3 nose = knots.back().nose();
    const double now = nose.y / length(level(nose));
    const double step = kDartPitchShare * pitchOver(config, kFastestPitchRate);
    add(level_speed, level_speed * std::clamp(slope, now - step, now + step));
    return std::abs(slope - now) <= step;
  }

  /// Returns whether the leap would still be short enough if it went on for this many more segments.
  [[nodiscard]] bool hasTimeFor(double more) const {
    return segments() + more < kMaxLeapKnots && (segments() + more) * config.tick <= longest_;
  }

  /// Appends a segment that ends with these level and vertical speeds, along `heading`.
  void add(double level_speed, double rising) {
    const Vec3 velocity = heading * level_speed + Vec3{0, rising, 0};
    const double speed = std::sqrt(level_speed * level_speed + rising * rising);
    knots.push_back(nextKnot(knots.back(), velocity * (1 / speed), speed, config.tick));
  }

  /// Returns the height of the surface where and when the fish would be after this long at its velocity.
  [[nodiscard]] double waterAhead(double seconds) const {
    if (config.water.isFlat()) return 0;
    return config.water.heightAt(knots.back().position + knots.back().velocity() * seconds, time() + seconds);
  }

  /// Returns a height at a place that stays under water at about this time.
  [[nodiscard]] double troughAt(Vec3 place, double when) const {
    return config.water.bandAt(place, when).low - kLeastCover;
  }

  /// Returns the lowest that the fish's centre may go under a point in the water.
  [[nodiscard]] double floorUnder(Vec3 point, double range) const {
    if (config.obstacles.empty()) return -kInfinity;
    const double room = request.size * (config.bodyRadius() + kBedRoom);
    const auto bed = config.obstacles.castRay(point, {0, -1, 0}, range + room);
    return bed ? point.y - bed->distance + room : -kInfinity;
  }

  /// Returns whether the track is under water from knot `first` on.
  [[nodiscard]] bool isSubmerged(std::size_t first) const {
    for (std::size_t k = first + 1; k < knots.size(); ++k) {
      if (!config.water.covers(knots[k].position, timeOf(k))) return false;
    }
    if (!config.water.hasSurface()) return true;
    // Between two knots, the fish could still cut the corner of a step.
    const Trajectory rest = Trajectory(knots).subspan(first);
    return !config.water.hasEdgeOver(boundsOfKnots(rest), timeOf(first)) ||
           staysInWater(config, rest, timeOf(first));
  }

  /// Returns whether every segment from knot `first` on keeps to the limits of turn and length. Avoidance
  /// relies on those, and a faster turn would look like a snap.
  [[nodiscard]] bool isSmooth(std::size_t first) const {
    const double turn = kFastestPitchRate * config.tick;
    const double least_cosine = std::max(kLeastSegmentCosine, 1 - turn * turn / 2);
    const auto kinked = [&](const Knot& a, const Knot& b) {
      return dot(a.nose(), b.nose()) < least_cosine || b.speed * config.tick > Dop::kLongestSegment ||
             snapsAt(a, b) || snapsAt(b, a);
    };
    const Trajectory rest = Trajectory(knots).subspan(first);
    return std::adjacent_find(rest.begin(), rest.end(), kinked) == rest.end();
  }

  const Config& config;
  const LeapRequest& request;
  std::vector<Knot>& knots;
  Vec3 heading;  ///< It is level, and of unit length.

 private:
  /// Where the speed changes much in a segment, most of its turn comes at the slow end. This returns whether
  /// the frame at the end `slow` turns too far.
  [[nodiscard]] bool snapsAt(const Knot& slow, const Knot& fast) const {
    if (fast.speed < kUnevenSpeeds * slow.speed) return false;
    const double turn = kFastestPitchRate * kFilmFrame;
    const Vec3 later = lerp(slow.velocity(), fast.velocity(), std::min(1.0, kFilmFrame / config.tick));
    return dot(slow.nose(), later) < (1 - turn * turn / 2) * length(later);
  }

  /// A dart is at least this many times as fast as was asked, and leaves the water at up to this slope.
  static constexpr double kLeastDart = 1.5;
  static constexpr double kSteepestDart = 1.5;
  /// A darting fish pitches at this share of the fastest rate, which leaves room to turn as well.
  static constexpr double kDartPitchShare = 0.8;
  static constexpr double kFilmFrame = 1.0 / 24;
  static constexpr double kUnevenSpeeds = 1.25;
  static constexpr double kMaxLeapKnots = 1500;
  /// A fish that is not level reaches below its belly by about this share of its length, as it pulls up.
  static constexpr double kBedRoom = 0.2;

  double longest_ = longestLeapSeconds(config, request.height);
};

}  // namespace jostle::school
