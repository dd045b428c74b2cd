// Trajectory optimisation, after the timed elastic band of Roesmann and others (2012).
//
// A trajectory is a uniform quadratic B-spline, so its place, velocity and acceleration at any time are
// linear in three control points. Effort, the waypoints and the limits are all penalties on those.
// Gauss-Newton steps bring their sum down, while the penalties for the waypoints and the limits grow stiffer.
#include "school/steering/cues/elastic_band.h"

#include "school/steering/cues/banded_least_squares.h"
#include "school/steering/cues/detour.h"
#include "school/steering/desired_motion.h"
#include "school/steering/leaps/leap_track.h"

namespace jostle::school {
namespace {

/// An early fish keeps at least the first share of its cruising speed. The first guess uses the second.
constexpr double kSlowestLoiter = 0.35;
constexpr double kUsualLoiter = 0.65;
/// A hero gains or loses its cruising speed in no less than this time, and counts as no slower than this.
constexpr double kHeroSurgeSeconds = 0.35;
constexpr double kLeastSurgeSpeed = 3;
/// The penalties start at these shares of the limits, since a penalty always gives a little.
constexpr double kSpeedHeadroom = 0.985;
constexpr double kTurnHeadroom = 0.9;
constexpr double kSwingHeadroom = 0.93;
/// A fish climbs or dives at no more than this share of its level speed, except into and out of a leap.
constexpr double kSteepestSwim = 0.9;
/// A leap's speed is gathered, and its dive is spent, within this time.
constexpr double kWindUpSeconds = 1;
/// A late launch comes at most this share of a tick after the fish has passed the troughs.
constexpr double kLatestLaunch = 0.6;
/// The swim goes on for this long after its last waypoint, to level out.
constexpr double kFollowThroughSeconds = 0.3;

// These distances are in lengths.
constexpr double kBandHeadroom = 0.3;  // from the fish's centre up to the troughs, and down to the bed
constexpr double kLaunchCover = 0.03;  // the least water over a fish that is on the parabola of its leap
constexpr double kRunUpDepth = 1.5;
constexpr double kBedSearch = 3;
constexpr double kWallSearch = 5;
constexpr double kBandWallRoom = 0.6;  // from the fish's centre
constexpr double kCornerReached = 1;
constexpr double kWaypointSlack = 0.02;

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
  ElasticBand(const Config& config, const BandRequest& request, const Knot& start)
      : config_(config),
        request_(request),
        tick_(config.tick),
        start_(start),
        last_(request.waypoints.back()),
        top_speed_(kSprint * request.cruise),
        most_surge_(std::max({request.cruise, request.air_speed.value_or(0), kLeastSurgeSpeed}) /
                    kHeroSurgeSeconds),
        slowest_flight_(airSpeedOf(config, {}) / kTurnHeadroom) {}

  bool appendTo(std::vector<Knot>& knots) {
    if (!countSegments() || !isInReach()) return false;
    guess();
    double cost = kInfinity;
    for (const double stiffness : kBandStiffness) {
      stiffness_ = stiffness;
      soundWater();
      if (!config_.obstacles.empty()) feelForWalls();
      const double softer = std::exchange(cost, relax());
      if (cost > kHopelessGrowth * softer) return false;
    }
    for (std::size_t k = 1; k <= segments_; ++k) {
      const Vec3 velocity = valueOf(velocityAt(k));
      knots.push_back(nextKnot(knots.back(), normalized(velocity), length(velocity), tick_));
    }
    return meetsWaypoints() && keepsLimits(std::span(knots).last(segments_ + 1));
  }

 private:
  [[nodiscard]] double timeAt(std::size_t knot) const { return static_cast<double>(knot) * tick_; }
  [[nodiscard]] bool leaps() const { return request_.air_speed.has_value(); }
  [[nodiscard]] double troughAt(Vec3 point) const { return config_.water.bandAt(point, request_.time).low; }
  /// Returns the waypoints that lie on the swim itself.
  [[nodiscard]] std::span<const Waypoint> swum() const {
    return std::span(request_.waypoints).first(request_.waypoints.size() - (leaps() ? 1 : 0));
  }

  [[nodiscard]] ControlBlend placeAt(double time) const {
    const std::size_t k = std::min(static_cast<std::size_t>(time / tick_), segments_ - 1);
    const double s = time / tick_ - static_cast<double>(k);
    return {k, {(1 - s) * (1 - s) / 2, 0.5 + s * (1 - s), s * s / 2}};
  }
  [[nodiscard]] ControlBlend velocityAt(std::size_t knot) const { return {knot, {-1 / tick_, 1 / tick_, 0}}; }
  [[nodiscard]] ControlBlend accelerationIn(std::size_t segment) const {
    const double scale = 1 / (tick_ * tick_);
    return {segment, {scale, -2 * scale, scale}};
  }
  /// Returns where the fish would be at the last waypoint's time, if it went straight on from its last knot.
  [[nodiscard]] ControlBlend coasted() const {
    return {segments_, {0.5 - coast_ / tick_, 0.5 + coast_ / tick_, 0}};
  }
  [[nodiscard]] Vec3 valueOf(const ControlBlend& blend) const {
    const Vec3* points = &points_[blend.first];
    return points[0] * blend.shares[0] + points[1] * blend.shares[1] + points[2] * blend.shares[2];
  }

  /// Finds the length of the swim, and for a leap the launch. Returns false if there is no time for it.
  bool countSegments() {
    double ticks = std::ceil((last_.time + kFollowThroughSeconds) / tick_);
    if (leaps()) {
      const double drop = std::max(0.0, last_.point.y - troughAt(last_.point)) + kLaunchCover;
      ticks = std::floor((last_.time - std::sqrt(2 * drop / config_.gravity)) / tick_ +
                         (request_.launches_late ? kLatestLaunch : 0));
      ticks = std::min(ticks, std::floor(last_.time / tick_));
      coast_ = last_.time - ticks * tick_;
      launch_climb_ = config_.gravity * coast_;
      launch_height_ = last_.point.y - launch_climb_ * coast_ / 2;
    }
    if (ticks < 1 || request_.waypoints.front().time <= 0) return false;
    segments_ = static_cast<std::size_t>(ticks);
    return swum().empty() || swum().back().time <= timeAt(segments_);
  }

  [[nodiscard]] bool isInReach() const {
    const double fastest = std::max({top_speed_, request_.air_speed.value_or(0), double{start_.speed}});
    Waypoint from{0, start_.position};
    for (const Waypoint& to : request_.waypoints) {
      const double way = length(level(to.point - from.point));
      if (way > fastest * (to.time - from.time) + kWaypointSlack) return false;
      from = to;
    }
    return true;
  }

  /// Returns the height that the fish would like to be at: it goes evenly from one waypoint's to the next.
  [[nodiscard]] double wantedHeight(double time) const {
    Waypoint from{0, start_.position};
    from.point.y = std::min(from.point.y, troughAt(from.point) - kLeastCruiseDepth);
    for (Waypoint to : request_.waypoints) {
      if (leaps() && to.time == last_.time)
        to = {timeAt(segments_), {0, troughAt(to.point) - kRunUpDepth, 0}};
      if (time < to.time)
        return from.point.y + (to.point.y - from.point.y) * (time - from.time) / (to.time - from.time);
      from = to;
    }
    return from.point.y;
  }

  /// The first guess pursues each waypoint in turn. An early fish takes the arc of a circle that is as long
  /// as the time allows.
  void guess() {
    Vec3 velocity = start_.velocity();
    points_ = {start_.position - velocity * (tick_ / 2), start_.position + velocity * (tick_ / 2)};
    Vec3 heading = headingOf(start_.nose());
    double speed = length(level(velocity));
    double side = request_.side;
    auto next = request_.waypoints.begin();
    std::span<const Vec3> corners = request_.corners;
    for (std::size_t k = 1; k <= segments_; ++k) {
      const double time = timeAt(k) - tick_ / 2;
      while (next != request_.waypoints.end() && next->time < time + tick_) ++next;
      if (next != request_.waypoints.end()) {
        const auto isReached = [&](Vec3 corner) {
          return length(level(corner - points_.back())) < kCornerReached + speed * tick_;
        };
        while (!corners.empty() && (next != request_.waypoints.begin() || isReached(corners.front())))
          corners = corners.subspan(1);
        const Vec3 way = level((corners.empty() ? next->point : corners.front()) - points_.back());
        const double needed = lengthBy(points_.back(), corners, next->point) / (next->time - time);
        const double wanted = std::clamp(
            needed, (corners.empty() ? kUsualLoiter : kSlowestLoiter) * request_.cruise, top_speed_);
        const double bearing = yawBetween(heading, way);
        if (side == 0) side = bearing > 0 ? -1 : 1;
        // This is near the angle between an arc and a chord that is shorter by the share `spare`.
        const double spare = std::max(0.0, 1 - needed / wanted);
        double turn = bearing + side * std::sqrt(spare) * (2.45 + 0.69 * spare);
        if (std::abs(turn) > 1.5 * kPi) turn -= std::copysign(2 * kPi, turn);
        const double sharpest = kTurnHeadroom * config_.sharpestTurn();
        heading = yawed(heading, std::clamp(turn, -sharpest, sharpest));
        speed += std::clamp(wanted - speed, -most_surge_ * tick_, most_surge_ * tick_);
      }
      speed = std::max(speed, 0.1 * request_.cruise);
      points_.push_back(level(points_.back() + heading * (speed * tick_)) +
                        Vec3{0, wantedHeight(time + tick_), 0});
    }
    points_.push_back(points_.back());  // no blend gives this one a share
  }

  /// Finds the room between the bed and the surface at each knot.
  void soundWater() {
    room_.assign(segments_ + 1, {});
    for (std::size_t k = 1; k <= segments_; ++k) {
      const Vec3 place = valueOf(placeAt(timeAt(k)));
      const double trough = troughAt(place);
      Room& room = room_[k];
      room.ceiling = trough - kBandHeadroom;
      room.wanted = std::min(wantedHeight(timeAt(k)), trough - kLeastCruiseDepth);
      if (!config_.obstacles.empty()) {
        const double top = request_.goes_over ? trough : std::min(trough, std::max(place.y, room.wanted));
        const auto bed = config_.obstacles.castRay({place.x, top, place.z}, {0, -1, 0},
                                                   std::max(0.0, top - place.y) + kBedSearch);
        if (bed) room.floor = std::min(top - bed->distance + kBandHeadroom * request_.size, room.ceiling);
      }
      // The room gives way to where the fish has to be.
      const auto admit = [&](double time, double height) {
        if (std::abs(timeAt(k) - time) > kFollowThroughSeconds + tick_) return;
        room.ceiling = std::max(room.ceiling, height);
        room.floor = std::min(room.floor, height);
      };
      admit(0, start_.position.y + std::max(0.0, start_.velocity().y * tick_));
      if (leaps())
        admit(timeAt(segments_),
              k == segments_ ? launch_height_ : std::min(launch_height_, trough - kLaunchCover));
      for (const Waypoint& waypoint : swum()) admit(waypoint.time, waypoint.point.y);
    }
  }

  /// Finds the walls beside each knot, and any that the swim runs into. Each stands for its whole plane.
  void feelForWalls() {
    walls_.clear();
    std::optional<Wall> crossed;
    Vec3 before = start_.position;
    for (std::size_t k = 1; k <= segments_; ++k) {
      const Vec3 place = valueOf(placeAt(timeAt(k)));
      const auto wallAlong = [&](Vec3 from, Vec3 way) -> std::optional<Wall> {
        const auto hit = config_.obstacles.castRay(from, way, 1);
        if (!hit) return {};
        const double face = dot(hit->normal, from + way * hit->distance);
        // The room gives way to the start and to a waypoint that are nearer.
        double room = kBandWallRoom * request_.size;
        const auto admit = [&](const Waypoint& near) {
          if (std::abs(timeAt(k) - near.time) < kFollowThroughSeconds + tick_)
            room = std::clamp(dot(hit->normal, near.point) - face, 0.0, room);
        };
        admit({0, start_.position});
        for (const Waypoint& waypoint : swum()) admit(waypoint);
        return Wall{k, hit->normal, face + room};
      };
      // Once the swim has gone through a wall, that holds until it comes out on the same side.
      if (crossed && dot(crossed->normal, place) >= crossed->offset) crossed.reset();
      if (!crossed && place != before) crossed = wallAlong(before, place - before);
      if (crossed) {
        walls_.push_back({k, crossed->normal, crossed->offset});
      } else {
        const Vec3 aside = leftOf(headingOf(place - before)) * kWallSearch;
        for (const Vec3 way : {aside, -aside}) {
          if (const auto wall = wallAlong(place, way)) walls_.push_back(*wall);
        }
      }
      before = place;
    }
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
    return leaps() ? std::max(0.0, 1 - timeAt(segments_ - knot) / kWindUpSeconds) : 0;
  }
  [[nodiscard]] double mostSpeedAt(std::size_t knot) const {
    const double launch =
        portable::hypot(std::max(top_speed_, request_.air_speed.value_or(0)), launch_climb_);
    return std::max(top_speed_ + (launch - top_speed_) * windUpAt(knot),
                    start_.speed - most_surge_ * timeAt(knot) / 2);
  }

  void weighSegment(std::size_t k) {
    const double weight = std::sqrt(tick_);
    const Vec3 pull = lerp(request_.first_pull, request_.last_pull, timeAt(k) / timeAt(segments_));
    for (const Vec3 axis : kBandAxes) draw(accelerationIn(k), axis, dot(pull, axis), weight);

    // The limits of turn and surge join the velocities at both ends of the segment.
    const Vec3 from = k == 0 ? headingOf(start_.nose()) : level(valueOf(velocityAt(k)));
    const Vec3 to = level(valueOf(velocityAt(k + 1)));
    const auto limitBoth = [&](double change, double most, Vec3 by_from, Vec3 by_to, double scale) {
      if (std::abs(change) <= most) return;
      const double sign = std::copysign(1 / tick_, change);
      system_.add(k, {by_from * sign, (by_from + by_to) * -sign, by_to * sign}, std::abs(change) - most,
                  stiffness_ * scale);
    };
    const auto yawSlope = [](Vec3 velocity) { return leftOf(velocity) / (lengthSq(velocity) + 1e-9); };
    limitBoth(yawBetween(from, to), kTurnHeadroom * config_.sharpestTurn(), yawSlope(from), yawSlope(to),
              request_.cruise / 2);
    limitBoth(length(to) - length(level(valueOf(velocityAt(k)))), kTurnHeadroom * most_surge_ * tick_,
              normalized(from), normalized(to), 1);

    // The nose's whole swing, up and aside, is measured by its chord.
    const Vec3 first = k == 0 ? start_.nose() : valueOf(velocityAt(k));
    const Vec3 second = valueOf(velocityAt(k + 1));
    const Vec3 chord = normalized(second) - normalized(first);
    const auto chordSlope = [&](Vec3 velocity) {
      return across(normalized(chord), normalized(velocity)) / (length(velocity) + 1e-9);
    };
    limitBoth(length(chord), kSwingHeadroom * pitchOver(config_, kFastestPitchRate), chordSlope(first),
              chordSlope(second), request_.cruise / 2);
  }

  void weighKnot(std::size_t k) {
    const double weight = std::sqrt(tick_);
    const ControlBlend moving = velocityAt(k);
    const Vec3 velocity = valueOf(moving);
    const Vec3 heading = headingOf(velocity);
    const double pace = length(level(velocity));
    penalise(moving, heading, pace - request_.cruise, kPaceWeight * weight);
    limit(moving, normalized(velocity), length(velocity) - kSpeedHeadroom * mostSpeedAt(k));
    const double slowest = std::max(kSlowestLoiter * request_.cruise, windUpAt(k) * slowest_flight_);
    limit(moving, -heading, std::min(slowest, most_surge_ * timeAt(k) / 2) - pace);
    const double plunge = std::abs(start_.velocity().y) * std::max(0.0, 1 - timeAt(k) / kWindUpSeconds);
    limit(moving, Vec3{0, std::copysign(1.0, velocity.y), 0} - heading * kSteepestSwim,
          std::abs(velocity.y) - kSteepestSwim * pace - plunge - launch_climb_ * windUpAt(k));

    const ControlBlend place = placeAt(timeAt(k));
    const double height = valueOf(place).y;
    penalise(place, {0, 1, 0}, height - room_[k].wanted, kDepthWeight * weight);
    limit(place, {0, 1, 0}, height - room_[k].ceiling);
    limit(place, {0, -1, 0}, room_[k].floor - height);
  }

  void weighEnd() {
    const ControlBlend moving = velocityAt(segments_);
    const Vec3 velocity = valueOf(moving);
    if (leaps()) {
      draw(placeAt(timeAt(segments_)), kBandAxes[1], launch_height_, 10 * stiffness_);
      draw(moving, kBandAxes[1], launch_climb_, 10 * stiffness_);
      for (const Vec3 axis : {kBandAxes[0], kBandAxes[2]})
        draw(coasted(), axis, dot(last_.point, axis), 10 * stiffness_);
      penalise(moving, headingOf(velocity), length(level(velocity)) - *request_.air_speed, kAirSpeedWeight);
    } else {
      draw(moving, kBandAxes[1], 0, kLevelOutWeight);
    }
    if (request_.last_heading) {
      draw(moving, leftOf(*request_.last_heading), 0, kLastHeadingWeight);
      limit(moving, -*request_.last_heading, -dot(velocity, *request_.last_heading));
    }
    if (!request_.onward) return;
    // To make up an error of e lengths in t seconds takes an effort of 3 e^2 / t^3.
    const double seconds = request_.onward->time - last_.time;
    const double steering = request_.onward_steering;
    const Vec3 way = level(request_.onward->point - last_.point) / seconds;
    // The nearer that the fish must come to a sprint, the less error it can make up.
    const double spare = std::clamp(kSprint - length(way) / request_.cruise, kLeastSpareSpeed, 1.0);
    const double weight = std::min(kMostOnwardWeight, seconds * std::sqrt(3 / steering) / (steering * spare));
    // The speed of a fast leap is its own, and only its heading is drawn to the next waypoint.
    const double fastest = std::max(top_speed_, request_.air_speed.value_or(0));
    const double slowest = fastest > top_speed_ ? fastest : kUsualLoiter * request_.cruise;
    const Vec3 wanted = normalized(way) * std::clamp(length(way), slowest, fastest);
    for (const Vec3 axis : {kBandAxes[0], kBandAxes[2]}) draw(moving, axis, dot(wanted, axis), weight);
  }

  /// Gathers every penalty, and returns their sum.
  double weigh() {
    system_.reset(segments_ + 2, 2);
    for (std::size_t k = 0; k < segments_; ++k) {
      weighSegment(k);
      weighKnot(k + 1);
    }
    for (const Waypoint& waypoint : swum()) {
      const ControlBlend place = placeAt(waypoint.time);
      for (const Vec3 axis : kBandAxes) draw(place, axis, dot(waypoint.point, axis), 10 * stiffness_);
      // Just under the surface, only a fish that is level stays in the water.
      if (waypoint.point.y < troughAt(waypoint.point) - kBandHeadroom) continue;
      const double s = waypoint.time / tick_ - static_cast<double>(place.first);
      draw({place.first, {(s - 1) / tick_, (1 - 2 * s) / tick_, s / tick_}}, kBandAxes[1], 0, stiffness_);
    }
    for (const Wall& wall : walls_) {
      const ControlBlend place = placeAt(timeAt(wall.knot));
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
    if (!std::all_of(swum().begin(), swum().end(), isMet)) return false;
    const Vec3 fall{0, launch_climb_ * coast_ / 2, 0};
    return !leaps() || length(valueOf(coasted()) - fall - last_.point) < kWaypointSlack;
  }

  [[nodiscard]] bool keepsLimits(Trajectory swim) const {
    for (std::size_t k = 1; k < swim.size(); ++k) {
      const Knot& from = swim[k - 1];
      const Knot& to = swim[k];
      const double surge = length(level(to.velocity())) - length(level(from.velocity()));
      if (!(to.speed <= mostSpeedAt(k)) || std::abs(surge) > most_surge_ * tick_ ||
          std::abs(yawBetween(from.nose(), to.nose())) > config_.sharpestTurn())
        return false;
    }
    return true;
  }

  /// The heights between which a knot should stay, and the one that it would like.
  struct Room {
    double floor = -kInfinity;
    double ceiling = kInfinity;
    double wanted = 0;
  };

  /// A knot should lie at least `offset` along `normal`.
  struct Wall {
    std::size_t knot;
    Vec3 normal;
    double offset;
  };

  const Config& config_;
  const BandRequest& request_;
  double tick_;
  Knot start_;
  Waypoint last_;
  double top_speed_;
  double most_surge_;      // in lengths a second squared
  double slowest_flight_;  // any slower, and the fish would flip over at the top
  std::size_t segments_ = 0;
  double coast_ = 0;  // the seconds from the launch to the apex
  double launch_climb_ = 0;
  double launch_height_ = 0;
  double stiffness_ = 0;
  std::vector<Vec3> points_;  // the control points; knot k lies halfway between points k and k + 1
  std::vector<Room> room_;
  std::vector<Wall> walls_;
  BandedLeastSquares system_;
};

}  // namespace

bool appendElasticBand(const Config& config, const BandRequest& request, std::vector<Knot>& knots) {
  JOSTLE_ASSERT(!request.waypoints.empty() && !knots.empty());
  return ElasticBand(config, request, knots.back()).appendTo(knots);
}

}  // namespace jostle::school
