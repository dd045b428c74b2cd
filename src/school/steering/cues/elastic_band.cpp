// Trajectory optimisation, after the timed elastic band of Roesmann and others (2012).
//
// A trajectory is a uniform quadratic B-spline, so its place, velocity and acceleration at any time are
// linear in three control points. Effort, the waypoints and the limits are all penalties on those.
// Gauss-Newton steps bring their sum down, while the penalties for the waypoints and the limits grow stiffer.
#include "school/steering/cues/elastic_band.h"

#include "school/steering/cues/band_course.h"
#include "school/steering/cues/banded_least_squares.h"
#include "school/steering/desired_motion.h"
#include "school/steering/leaps/leap_track.h"

namespace jostle::school {
namespace {

/// The penalties start at these shares of the limits, since a penalty always gives a little.
constexpr double kSpeedHeadroom = 0.985;
constexpr double kSwingHeadroom = 0.93;
/// A fish climbs or dives at no more than this share of its level speed, except into and out of a leap.
constexpr double kSteepestSwim = 0.9;
/// A leap's speed is gathered, and its dive is spent, within this time.
constexpr double kWindUpSeconds = 1;

// These are the weights of the soft penalties, beside 1 for acceleration.
constexpr double kPaceWeight = 1;
constexpr double kDepthWeight = 2;
constexpr double kAirSpeedWeight = 2.5;
constexpr double kLevelOutWeight = 1.5;
constexpr double kMostOnwardWeight = 12;
constexpr double kLastHeadingWeight = 8;
/// However fast a fish must go on, it counts as having this share of its cruising speed to spare.
constexpr double kLeastSpareSpeed = 0.2;
/// The weight of the waypoints and the limits in each stage.
constexpr std::array kBandStiffness{6.0, 40.0, 400.0};
constexpr int kBandSteps = 12;
constexpr int kBandHalvings = 6;
/// Where the limits cannot be kept, the cost grows with the stiffness. A swim is given up if one stage
/// multiplies its cost by this.
constexpr double kHopelessGrowth = 15;
/// A stage ends when a step saves less than this share of the cost.
constexpr double kBandSettled = 4e-3;

constexpr std::array<Vec3, 3> kBandAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// A place, a velocity or an acceleration, as a blend of the three control points from `first` on.
struct ControlBlend {
  std::size_t first;
  std::array<double, 3> shares;
};

class ElasticBand {
 public:
  explicit ElasticBand(const BandCourse& course)
      : course_(course),
        slowest_flight_(airSpeedOf(course.config, {}) / kTurnHeadroom),
        points_(course.firstGuess()) {}

  bool appendTo(std::vector<Knot>& knots) {
    double cost = kInfinity;
    for (const double stiffness : kBandStiffness) {
      stiffness_ = stiffness;
      const std::vector<Vec3> places = knotPlaces();
      room_ = course_.soundWater(places);
      if (!course_.config.obstacles.empty()) walls_ = course_.feelForWalls(places);
      const double softer = std::exchange(cost, relax());
      if (cost > kHopelessGrowth * softer) return false;
    }
    for (std::size_t k = 1; k <= course_.segments; ++k) {
      const Vec3 velocity = valueOf(velocityAt(k));
      knots.push_back(nextKnot(knots.back(), normalized(velocity), length(velocity), course_.tick));
    }
    return meetsWaypoints() && keepsLimits(std::span(knots).last(course_.segments + 1));
  }

 private:
  [[nodiscard]] ControlBlend placeAt(double time) const {
    const std::size_t k = std::min(static_cast<std::size_t>(time / course_.tick), course_.segments - 1);
    const double s = time / course_.tick - static_cast<double>(k);
    return {k, {(1 - s) * (1 - s) / 2, 0.5 + s * (1 - s), s * s / 2}};
  }
  [[nodiscard]] ControlBlend velocityAt(std::size_t knot) const {
    return {knot, {-1 / course_.tick, 1 / course_.tick, 0}};
  }
  [[nodiscard]] ControlBlend accelerationIn(std::size_t segment) const {
    const double scale = 1 / (course_.tick * course_.tick);
    return {segment, {scale, -2 * scale, scale}};
  }
  /// Returns where the fish would be at the last waypoint's time, if it went straight on from its last knot.
  [[nodiscard]] ControlBlend coasted() const {
    return {course_.segments, {0.5 - course_.coast / course_.tick, 0.5 + course_.coast / course_.tick, 0}};
  }
  [[nodiscard]] Vec3 valueOf(const ControlBlend& blend) const {
    const Vec3* points = &points_[blend.first];
    return points[0] * blend.shares[0] + points[1] * blend.shares[1] + points[2] * blend.shares[2];
  }

  [[nodiscard]] std::vector<Vec3> knotPlaces() const {
    std::vector<Vec3> places{course_.start.position};
    for (std::size_t k = 1; k <= course_.segments; ++k) places.push_back(valueOf(placeAt(course_.timeAt(k))));
    return places;
  }

  /// Penalises `excess`, which grows as the blend moves along `direction`.
  void penalise(const ControlBlend& blend, Vec3 direction, double excess, double weight) {
    const auto& s = blend.shares;
    system_.add(blend.first, {direction * s[0], direction * s[1], direction * s[2]}, excess, weight);
  }
  /// Draws a blend toward a value along one axis.
  void draw(const ControlBlend& blend, Vec3 axis, double value, double weight) {
    penalise(blend, axis, dot(valueOf(blend), axis) - value, weight);
  }
  void limit(const ControlBlend& blend, Vec3 direction, double excess) {
    if (excess > 0) penalise(blend, direction, excess, stiffness_);
  }

  /// Returns a share that is 1 at the launch and falls to 0 before it.
  [[nodiscard]] double windUpAt(std::size_t knot) const {
    return course_.leaps() ? std::max(0.0, 1 - course_.timeAt(course_.segments - knot) / kWindUpSeconds) : 0;
  }
  [[nodiscard]] double mostSpeedAt(std::size_t knot) const {
    const double launch = portable::hypot(std::max(course_.top_speed, course_.request.air_speed.value_or(0)),
                                          course_.launch_climb);
    return std::max(course_.top_speed + (launch - course_.top_speed) * windUpAt(knot),
                    course_.start.speed - course_.most_surge * course_.timeAt(knot) / 2);
  }

  void weighSegment(std::size_t k) {
    const double weight = std::sqrt(course_.tick);
    const Vec3 pull = lerp(course_.request.first_pull, course_.request.last_pull,
                           course_.timeAt(k) / course_.timeAt(course_.segments));
    for (const Vec3 axis : kBandAxes) draw(accelerationIn(k), axis, dot(pull, axis), weight);

    // The limits of turn and surge join the velocities at both ends of the segment.
    const Vec3 from = k == 0 ? headingOf(course_.start.nose()) : level(valueOf(velocityAt(k)));
    const Vec3 to = level(valueOf(velocityAt(k + 1)));
    const auto limitBoth = [&](double change, double most, Vec3 by_from, Vec3 by_to, double scale) {
      if (std::abs(change) <= most) return;
      const double sign = std::copysign(1 / course_.tick, change);
      system_.add(k, {by_from * sign, (by_from + by_to) * -sign, by_to * sign}, std::abs(change) - most,
                  stiffness_ * scale);
    };
    const auto yawSlope = [](Vec3 velocity) { return leftOf(velocity) / (lengthSq(velocity) + 1e-9); };
    limitBoth(yawBetween(from, to), kTurnHeadroom * course_.config.sharpestTurn(), yawSlope(from),
              yawSlope(to), course_.request.cruise / 2);
    limitBoth(length(to) - length(level(valueOf(velocityAt(k)))),
              kTurnHeadroom * course_.most_surge * course_.tick, normalized(from), normalized(to), 1);

    // The nose's whole swing, up and aside, is measured by its chord.
    const Vec3 first = k == 0 ? course_.start.nose() : valueOf(velocityAt(k));
    const Vec3 second = valueOf(velocityAt(k + 1));
    const Vec3 chord = normalized(second) - normalized(first);
    const auto chordSlope = [&](Vec3 velocity) {
      return across(normalized(chord), normalized(velocity)) / (length(velocity) + 1e-9);
    };
    limitBoth(length(chord), kSwingHeadroom * pitchOver(course_.config, kFastestPitchRate), chordSlope(first),
              chordSlope(second), course_.request.cruise / 2);
  }

  void weighKnot(std::size_t k) {
    const double weight = std::sqrt(course_.tick);
    const ControlBlend moving = velocityAt(k);
    const Vec3 velocity = valueOf(moving);
    const Vec3 heading = headingOf(velocity);
    const double pace = length(level(velocity));
    penalise(moving, heading, pace - course_.request.cruise, kPaceWeight * weight);
    limit(moving, normalized(velocity), length(velocity) - kSpeedHeadroom * mostSpeedAt(k));
    const double slowest = std::max(kSlowestLoiter * course_.request.cruise, windUpAt(k) * slowest_flight_);
    limit(moving, -heading, std::min(slowest, course_.most_surge * course_.timeAt(k) / 2) - pace);
    const double plunge =
        std::abs(course_.start.velocity().y) * std::max(0.0, 1 - course_.timeAt(k) / kWindUpSeconds);
    limit(moving, Vec3{0, std::copysign(1.0, velocity.y), 0} - heading * kSteepestSwim,
          std::abs(velocity.y) - kSteepestSwim * pace - plunge - course_.launch_climb * windUpAt(k));

    const ControlBlend place = placeAt(course_.timeAt(k));
    const double height = valueOf(place).y;
    penalise(place, {0, 1, 0}, height - room_[k].wanted, kDepthWeight * weight);
    limit(place, {0, 1, 0}, height - room_[k].ceiling);
    limit(place, {0, -1, 0}, room_[k].floor - height);
  }

  void weighEnd() {
    const ControlBlend moving = velocityAt(course_.segments);
    const Vec3 velocity = valueOf(moving);
    if (course_.leaps()) {
      draw(placeAt(course_.timeAt(course_.segments)), kBandAxes[1], course_.launch_height, 10 * stiffness_);
      draw(moving, kBandAxes[1], course_.launch_climb, 10 * stiffness_);
      for (const Vec3 axis : {kBandAxes[0], kBandAxes[2]})
        draw(coasted(), axis, dot(course_.last.point, axis), 10 * stiffness_);
      penalise(moving, headingOf(velocity), length(level(velocity)) - *course_.request.air_speed,
               kAirSpeedWeight);
    } else {
      draw(moving, kBandAxes[1], 0, kLevelOutWeight);
    }
    if (course_.request.last_heading) {
      draw(moving, leftOf(*course_.request.last_heading), 0, kLastHeadingWeight);
      limit(moving, -*course_.request.last_heading, -dot(velocity, *course_.request.last_heading));
    }
    if (!course_.request.onward) return;
    // To make up an error of e lengths in t seconds takes an effort of 3 e^2 / t^3.
    const double seconds = course_.request.onward->time - course_.last.time;
    const double steering = course_.request.onward_steering;
    const Vec3 way = level(course_.request.onward->point - course_.last.point) / seconds;
    // The nearer that the fish must come to a sprint, the less error it can make up.
    const double spare = std::clamp(kSprint - length(way) / course_.request.cruise, kLeastSpareSpeed, 1.0);
    const double weight = std::min(kMostOnwardWeight, seconds * std::sqrt(3 / steering) / (steering * spare));
    // The speed of a fast leap is its own, and only its heading is drawn to the next waypoint.
    const double fastest = std::max(course_.top_speed, course_.request.air_speed.value_or(0));
    const double slowest = fastest > course_.top_speed ? fastest : kUsualLoiter * course_.request.cruise;
    const Vec3 wanted = normalized(way) * std::clamp(length(way), slowest, fastest);
    for (const Vec3 axis : {kBandAxes[0], kBandAxes[2]}) draw(moving, axis, dot(wanted, axis), weight);
  }

  /// Gathers every penalty, and returns their sum.
  double weigh() {
    system_.reset(course_.segments + 2, 2);
    for (std::size_t k = 0; k < course_.segments; ++k) {
      weighSegment(k);
      weighKnot(k + 1);
    }
    for (const Waypoint& waypoint : course_.swum()) {
      const ControlBlend place = placeAt(waypoint.time);
      for (const Vec3 axis : kBandAxes) draw(place, axis, dot(waypoint.point, axis), 10 * stiffness_);
      // Just under the surface, only a fish that is level stays in the water.
      if (waypoint.point.y < course_.troughAt(waypoint.point) - kBandHeadroom) continue;
      const double s = waypoint.time / course_.tick - static_cast<double>(place.first);
      draw({place.first, {(s - 1) / course_.tick, (1 - 2 * s) / course_.tick, s / course_.tick}},
           kBandAxes[1], 0, stiffness_);
    }
    for (const BandCourse::Wall& wall : walls_) {
      const ControlBlend place = placeAt(course_.timeAt(wall.knot));
      limit(place, -wall.normal, wall.offset - dot(wall.normal, valueOf(place)));
    }
    weighEnd();
    return system_.cost();
  }

  /// Takes Gauss-Newton steps, each of which is halved until it lowers the cost. Returns the last cost.
  double relax() {
    double cost = weigh();
    for (int step = 0; step < kBandSteps; ++step) {
      const std::vector<Vec3> moves = system_.solve();
      const std::vector<Vec3> before = points_;
      double lower = kInfinity;
      double share = 1;
      for (int halving = 0; halving < kBandHalvings && !(lower < cost); ++halving, share /= 2) {
        for (std::size_t k = 0; k < moves.size(); ++k) points_[k] = before[k] + moves[k] * share;
        lower = weigh();
      }
      if (!(lower < cost)) points_ = before;
      if (!(lower < (1 - kBandSettled) * cost)) break;
      cost = lower;
    }
    return cost;
  }

  [[nodiscard]] bool meetsWaypoints() const {
    const auto isMet = [&](const Waypoint& waypoint) {
      return length(valueOf(placeAt(waypoint.time)) - waypoint.point) < kWaypointSlack;
    };
    if (!std::all_of(course_.swum().begin(), course_.swum().end(), isMet)) return false;
    const Vec3 fall{0, course_.launch_climb * course_.coast / 2, 0};
    return !course_.leaps() || length(valueOf(coasted()) - fall - course_.last.point) < kWaypointSlack;
  }

  [[nodiscard]] bool keepsLimits(Trajectory swim) const {
    for (std::size_t k = 1; k < swim.size(); ++k) {
      const Knot& from = swim[k - 1];
      const Knot& to = swim[k];
      const double surge = length(level(to.velocity())) - length(level(from.velocity()));
      if (!(to.speed <= mostSpeedAt(k)) || std::abs(surge) > course_.most_surge * course_.tick ||
          std::abs(yawBetween(from.nose(), to.nose())) > course_.config.sharpestTurn())
        return false;
    }
    return true;
  }

  const BandCourse& course_;
  double slowest_flight_;  // any slower, and the fish would flip over at the top
  double stiffness_ = 0;
  std::vector<Vec3> points_;  // the control points; knot k lies halfway between points k and k + 1
  std::vector<BandCourse::Room> room_;
  std::vector<BandCourse::Wall> walls_;
  BandedLeastSquares system_;
};

}  // namespace

bool appendElasticBand(const Config& config, const BandRequest& request, std::vector<Knot>& knots) {
  JOSTLE_ASSERT(!request.waypoints.empty() && !knots.empty());
  BandCourse course(config, request, knots.back());
  return course.countSegments() && course.isInReach() && ElasticBand(course).appendTo(knots);
}

}  // namespace jostle::school
