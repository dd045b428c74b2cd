// A fish feels ahead with probes. It fits its height between the bed and the roof, and then turns toward its
// desired heading as far as the water is open. The edge of an opening is found by bisection, so the heading
// changes smoothly as the fish moves.
#include "school/steering/routes/obstacle_steering.h"

#include "school/state/clamp.h"

namespace jostle::school {
namespace {

/// A probe reaches this many of the fish's lengths, on top of what it swims while it reacts and turns.
constexpr double kLeastProbe = 1.4;
/// The near share of a probe is a ball of this radius, in the fish's lengths, and the rest is a ray. A ball
/// all the way would find no opening in rows of piles.
constexpr double kProbeRadius = 0.28;
constexpr double kProbeBallShare = 0.55;
/// In a tight place a probe covers only this share of its range.
constexpr double kShortReach = 0.45;
/// A fish climbs or dives past an obstacle at up to this slope, and otherwise turns.
constexpr double kSteepestPass = 0.35;
/// A fish changes its slope for an obstacle by at most this much, for each length that it swims in a second.
constexpr double kSlopeChangePerSpeed = 0.1;

/// A fish tries headings at these angles from its nose. It turns as fast as it can for the last of them.
constexpr std::array kScanAngles{0.12, 0.3, 0.55, 0.85, 1.2};
constexpr double kWidestScan = kScanAngles.back();
constexpr int kScanBisections = 2;
/// A fish whose desired heading is further round than this may turn to it by either side.
constexpr double kEitherSideAngle = 2.1;
/// A fish that is turned from its desired heading by more than this does not leap.
constexpr double kSwerveAngle = 0.35;
/// A fish never slows for an obstacle to less than this share of its desired speed.
constexpr double kLeastCornerSpeed = 0.3;

/// Where there is room, a fish keeps about this many of its lengths from a wall, the bed or a roof.
constexpr double kComfortRoom = 0.9;
/// It keeps this many between its back and the surface.
constexpr double kSurfaceRoom = 0.2;

/// Steers one fish for one tick. Its headings are angles from the nose, positive to the left.
class ObstacleSteerer {
 public:
  ObstacleSteerer(const Config& config, Fish& fish, const Knot& now, double range)
      : config_(config),
        fish_(fish),
        now_(now),
        nose_(normalized(level(now.nose()))),
        body_(config.bodyRadius(fish.size)),
        range_(range) {}

  /// Keeps the desired height and slope between the bed and the roof or the surface.
  void fitHeight(DesiredMotion& desired) {
    const double y = now_.position.y;
    const double reach = std::abs(desired.height - y) + range_ + 2 * fish_.size;
    const double below = distanceAlong(now_.position, {0, -1, 0}, reach);
    const double above = distanceAlong(now_.position, {0, 1, 0}, reach);
    radius_ = std::max(0.8 * body_, std::min({kProbeRadius * fish_.size, 0.7 * below, 0.7 * above}));
    const HeightRange here = heightsBetween(y - below, y + above, desired.surface);
    // Only a fish whose route leads over a shoal scrapes along the surface to get there.
    const double top =
        fish_.route.holds_line ? std::min(y + above - body_, desired.surface) - 1.5 * body_ : here.high;
    lowest_rise_ = fastClamp(2 * body_ - below, -kSteepestPass * range_, 0);
    highest_rise_ = fastClamp(top - y, 0, kSteepestPass * range_);

    // The bed ahead is sounded from as high as the fish could climb by then.
    const double run = 0.7 * range_;
    const Vec3 way = nose_ * run + Vec3{0, std::min(highest_rise_, kSteepestPass * run), 0};
    const Vec3 ahead = now_.position + way;
    const double bed = ahead.y - distanceAlong(ahead, {0, -1, 0}, below + way.y);
    double low = here.low;
    if (bed > y - below + 1e-6 && distanceAlong(now_.position, way, 1) == 1)
      low = heightsBetween(bed, y + above, desired.surface).low;

    const double high = std::max(here.high, low);
    desired.height = fastClamp(desired.height, low, high);
    bendSlope(desired, fastClamp(desired.slope, (low - y) / run, (high - y) / run));
    rise_ = fastClamp(desired.slope * range_ + (desired.height - y) / 2, lowest_rise_, highest_rise_);
  }

  /// Turns the desired heading to one that is open, and slows the fish if it has little room to turn in.
  void fitHeading(DesiredMotion& desired) {
    std::int8_t& side = fish_.route.turn_side;
    // A fish keeps to the side that it has picked, unless it would be turning into a wall.
    if (side != 0 && roomBeside(side) < kLeastProbe * fish_.size) side = roomierSide(side);
    const double wanted = wantedTurn(desired);
    const double aim = fastClamp(wanted, -kWidestScan, kWidestScan);
    const std::optional<double> rise_ahead = openRise(0);
    if (rise_ahead && *rise_ahead != rise_) bendSlope(desired, *rise_ahead / range_);

    double turn = aim;
    if (std::abs(wanted) > kEitherSideAngle) {
      // In a narrow place no heading is open, so a fish that must turn round does so slowly and regardless.
      slowForTurn(desired, distanceAlong(now_.position, headingAt(aim), range_) / 2);
    } else {
      turn = pickTurn(wanted, rise_ahead.has_value(), desired);
      // A fish picks a side when its way is barred, and keeps to it until the way is open.
      side = static_cast<std::int8_t>(rise_ahead ? 0 : turn > 0 ? 1 : -1);
    }
    if (!rise_ahead) {
      const double room = distanceAlong(now_.position, nose_, range_) - fish_.size / 2;
      slowForTurn(desired, room / std::max(0.2, std::abs(turn)));
      desired.urgency = std::max(desired.urgency, 0.6 * std::min(1.0, std::abs(turn)) * (1 - room / range_));
    }
    turn += shyFromWalls(turn) * (1 - desired.urgency);

    fish_.route.swerving = std::abs(turn - aim) > kSwerveAngle || !rise_ahead;
    if (turn != aim || std::abs(wanted) > kEitherSideAngle) desired.heading = headingAt(turn);
  }

 private:
  struct HeightRange {
    double low;
    double high;
  };

  [[nodiscard]] Vec3 headingAt(double angle) const { return yawedWidely(nose_, angle); }

  /// Returns how many times `way` fits before an obstacle, up to `most`.
  [[nodiscard]] double distanceAlong(Vec3 from, Vec3 way, double most) const {
    const auto hit = config_.obstacles.castRay(from, way, most);
    return hit ? hit->distance : most;
  }

  /// Each fish keeps its own share of the room, or a school in a shallow would be pressed into one layer.
  [[nodiscard]] HeightRange heightsBetween(double bed, double roof, double surface) const {
    const double room = std::max(0.0, std::min(roof, surface) - bed - 2 * body_);
    const auto margin = [&](double lengths, double trait) {
      return body_ + std::min(lengths * fish_.size * (1 + 0.6 * trait), room * (0.42 + 0.25 * trait));
    };
    const double high = std::min(roof - margin(kComfortRoom, -fish_.depth_trait),
                                 surface - margin(kSurfaceRoom, -fish_.depth_trait));
    return {std::min(bed + margin(kComfortRoom, fish_.depth_trait), high), high};
  }

  /// A slow fish would nod if it took up a new slope as quickly as a fast one does.
  void bendSlope(DesiredMotion& desired, double slope) const {
    const double pitch = now_.facing[1];
    const double change = kSlopeChangePerSpeed * std::max<double>(now_.speed / fish_.size, 1);
    slope = fastClamp(slope, -kSteepestPass, kSteepestPass);
    desired.slope =
        fastClamp(slope, std::min(desired.slope, pitch - change), std::max(desired.slope, pitch + change));
  }

  [[nodiscard]] bool isProbeClear(Vec3 heading, double rise) const {
    const Vec3 way = heading * range_ + Vec3{0, rise, 0};
    return !config_.obstacles.castRay(now_.position, way - Vec3{0, radius_, 0}, reach_) &&
           config_.obstacles.isClear(now_.position + way * (0.5 * fish_.size / range_),
                                     now_.position + way * (std::min(kProbeBallShare, reach_)), radius_);
  }

  /// Returns the rise, over the fish's range, with which a heading is open.
  [[nodiscard]] std::optional<double> openRise(double angle) const {
    const Vec3 heading = headingAt(angle);
    if (isProbeClear(heading, rise_)) return rise_;
    for (const double rise : {highest_rise_, lowest_rise_}) {
      if (std::abs(rise - rise_) < body_ || !isProbeClear(heading, rise)) continue;
      const double half = (rise + rise_) / 2;
      return isProbeClear(heading, half) ? half : rise;
    }
    return {};
  }

  [[nodiscard]] bool isOpen(double angle) const { return openRise(angle).has_value(); }

  /// Returns an open heading near the edge of what blocks the other.
  [[nodiscard]] double edgeBetween(double open, double blocked) const {
    for (int k = 0; k < kScanBisections || std::abs(open - blocked) > kScanAngles.front(); ++k) {
      const double middle = (open + blocked) / 2;
      (isOpen(middle) ? open : blocked) = middle;
    }
    return open;
  }

  /// It is measured at the fish's belly, so that a shelving bed counts as a wall.
  [[nodiscard]] double roomBeside(double side) const {
    return distanceAlong(now_.position - Vec3{0, 0.8 * body_, 0}, leftOf(nose_) * side, range_);
  }

  /// Returns the side of the turn `preferred`, unless the other has plainly more room.
  [[nodiscard]] std::int8_t roomierSide(double preferred) const {
    const double side = preferred >= 0 ? 1 : -1;
    return static_cast<std::int8_t>(roomBeside(-side) > 1.5 * roomBeside(side) ? -side : side);
  }

  /// Returns the turn to the desired heading. A fish that must turn round takes the side with room to do so.
  double wantedTurn(const DesiredMotion& desired) {
    const double wanted = yawBetween(nose_, desired.heading);
    if (std::abs(wanted) <= kEitherSideAngle) return wanted;
    std::int8_t& side = fish_.route.turn_side;
    if (side == 0) side = roomierSide(wanted);
    return side * wanted > 0 ? wanted : wanted + side * 2 * kPi;
  }

  /// Returns the open heading nearest the nose on one side.
  [[nodiscard]] std::optional<double> scanSide(double side) const {
    double blocked = 0;
    for (const double angle : kScanAngles) {
      if (isOpen(side * angle)) return edgeBetween(side * angle, blocked);
      blocked = side * angle;
    }
    return {};
  }

  /// Returns the open heading nearest `aim` that the fish can turn to without sweeping through an obstacle.
  [[nodiscard]] std::optional<double> findOpening(double aim, bool is_nose_open) const {
    if (is_nose_open) return isOpen(aim) ? aim : edgeBetween(0, aim);
    const double side = fish_.route.turn_side;
    if (side * aim >= 0 && isOpen(aim)) return aim;
    const auto left = side >= 0 ? scanSide(1) : std::nullopt;
    const auto right = side <= 0 ? scanSide(-1) : std::nullopt;
    const auto cost = [&](double turn) { return std::abs(turn) + 2 * std::abs(turn - aim); };
    return left && (!right || cost(*left) <= cost(*right)) ? left : right;
  }

  /// Returns the turn to make. In a narrow bend, or where its route threads between piles, a fish slows down
  /// and makes do with an opening that is shorter than its range.
  double pickTurn(double wanted, bool is_nose_open, DesiredMotion& desired) {
    const double aim = fastClamp(wanted, -kWidestScan, kWidestScan);
    const std::optional<double> wide = findOpening(aim, is_nose_open);
    if (wide && (fish_.route.leg != Leg::kDetour || std::abs(*wide - aim) < kSwerveAngle)) return *wide;
    // The route turns at the waypoint, so what lies beyond that is not in the way.
    const double to_waypoint =
        fish_.route.leg == Leg::kDetour ? length(level(fish_.route.waypoint() - now_.position)) : range_;
    reach_ = std::min(kShortReach, std::max<double>(to_waypoint, fish_.size) / range_);
    slowForTurn(desired, range_ * reach_ / 2);
    const std::optional<double> tight = isOpen(wanted) ? aim : findOpening(aim, isOpen(0));
    // At speed it would shoot past a gap that lies to one side.
    if (!tight || std::abs(wanted) > kWidestScan) slowForTurn(desired, 0);
    if (tight) return *tight;
    return kWidestScan * (fish_.route.turn_side != 0 ? fish_.route.turn_side : roomierSide(aim));
  }

  /// Returns a turn away from walls that lie close beside a heading.
  [[nodiscard]] double shyFromWalls(double angle) const {
    const double spread = std::min(0.5, kComfortRoom * fish_.size * (1 + 0.4 * fish_.mood_trait) / range_);
    const auto room = [&](double side) {
      const Vec3 way = headingAt(angle + side * spread) * range_ + Vec3{0, std::max(rise_, 0.0) - radius_, 0};
      return distanceAlong(now_.position, way, reach_);
    };
    const double shy = 1.5 * spread * (room(1) - room(-1));
    return shy != 0 && isOpen(angle + shy) ? shy : 0;
  }

  /// Slows the fish until it can turn on a circle of this radius.
  void slowForTurn(DesiredMotion& desired, double radius) {
    full_speed_ = std::max(full_speed_, desired.speed);
    desired.speed = std::min(desired.speed,
                             std::max(radius * config_.settings.turn_rate, kLeastCornerSpeed * full_speed_));
  }

  const Config& config_;
  Fish& fish_;
  const Knot& now_;
  Vec3 nose_;
  double body_;  // the radius of the fish
  double range_;
  double reach_ = 1;   // the share of the range that probes cover
  double radius_ = 0;  // of a probe's ball, which must fit between the bed and the roof
  // The height that the fish means to gain over its range, and the least and the most that it could.
  double rise_ = 0;
  double lowest_rise_ = 0;
  double highest_rise_ = 0;
  double full_speed_ = 0;
};

}  // namespace

void steerRoundObstacles(const Config& config, Fish& fish, const Knot& now, DesiredMotion& desired) {
  // A fish looks as far ahead as it swims while it reacts and makes most of a right-angle turn.
  const double speed = std::max<double>(now.speed, 0.5 * desired.speed);
  const double range =
      kLeastProbe * fish.size + speed * (1.1 / config.settings.turn_rate + 0.1 + config.tick);

  // In open water one query, for well beyond the range, serves for several ticks.
  if (range > fish.free_radius)
    fish.free_radius = static_cast<float>(0.999 * config.obstacles.freeRadius(now.position, 2.5 * range));
  if (range <= fish.free_radius) {
    fish.route.swerving = false;
    fish.route.turn_side = 0;
    return;
  }

  ObstacleSteerer steerer(config, fish, now, range);
  steerer.fitHeight(desired);
  steerer.fitHeading(desired);
}

}  // namespace jostle::school
