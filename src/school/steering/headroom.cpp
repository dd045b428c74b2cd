// A fish probes the troughs along its way, and works out how steeply it must dive to pass under all of them.
#include "school/steering/headroom.h"

namespace jostle::school {
namespace {

/// A fish looks ahead by this many seconds of swimming, two turning radii, and the second number of lengths.
constexpr double kHeadroomSeconds = 0.8;
constexpr double kHeadroomLengths = 2;
/// It looks no further than this, since the map of all the water on the way has to be worked out.
constexpr double kFurthestHeadroom = 300;
constexpr int kMostHeadroomProbes = 16;
/// It keeps its centre this many lengths under the troughs ahead.
constexpr double kCoverAhead = 0.15;
/// A dive takes about this long to start, and is no steeper than the slope.
constexpr double kDiveDelaySeconds = 0.25;
constexpr double kSteepestDive = 0.4;
/// The slope of the water is measured over this many seconds of swimming, and at least this many lengths.
constexpr double kSlopeSeconds = 0.5;
constexpr double kLeastSlopeLengths = 4;
/// The turns that a fish tries, to either side, when it cannot dive in time. They are as `yawed` takes them.
constexpr std::array kTurnsAside{0.4, 0.83, 1.36, 2.0, 3.0, 4.8, 10.0};
constexpr double kStepUrgency = 0.5;
/// A trajectory is probed at least this often along its way, in lengths.
constexpr double kTrajectoryProbeStep = 0.2;
/// A fish that the water has fallen away from may get this much further above the troughs, or it would stall.
constexpr double kStrandedSlack = 0.5;

class HeadroomProbe {
 public:
  HeadroomProbe(const Config& config, const Knot& now, double time, double speed)
      : config_(config),
        position_(now.position),
        time_(time),
        delay_(speed * kDiveDelaySeconds),
        look_(std::min(speed * (kHeadroomSeconds + 2 / config.settings.turn_rate) + kHeadroomLengths,
                       kFurthestHeadroom)) {}

  /// Returns the slope at which the fish would just pass under the troughs along a heading, or 0 if it need
  /// not dive. It is minus infinity if the bed is in the way of the dive.
  [[nodiscard]] double slopeAlong(Vec3 heading) const {
    const Vec3 end = position_ + heading * look_;
    if (config_.water.bandOver({min(position_, end), max(position_, end)}, time_).low - kCoverAhead >
        position_.y)
      return 0;
    // What lies behind a bank or a wall is no concern of the fish's.
    const auto wall = castRay(heading, look_);
    const double step = std::max(1.0, look_ / kMostHeadroomProbes);
    double slope = 0;
    Vec3 dive;
    for (int probe = 1; probe * step < (wall ? wall->distance : look_); ++probe) {
      const Vec3 way = heading * (probe * step);
      const double drop = config_.water.bandAt(position_ + way, time_).low - kCoverAhead - position_.y;
      const double needed = drop / std::max(1.0, (probe - 1) * step - delay_);
      if (needed >= slope) continue;
      slope = needed;
      dive = way + Vec3{0, drop, 0};
    }
    return slope < 0 && castRay(dive, 1) ? -kInfinity : slope;
  }

 private:
  [[nodiscard]] std::optional<Obstacles::ObstacleHit> castRay(Vec3 direction, double range) const {
    if (config_.obstacles.empty()) return {};
    return config_.obstacles.castRay(position_, direction, range);
  }

  const Config& config_;
  Vec3 position_;
  double time_;
  double delay_;  // how far the fish swims before a dive starts
  double look_;
};

/// Returns the slope of the troughs ahead of a swimmer, or 0 if they step.
double slopeOfTroughs(const Config& config, const Knot& now, double time, double trough) {
  const double way = std::max(kLeastSlopeLengths, now.speed * kSlopeSeconds);
  const double slope = (config.water.bandAt(now.position + level(now.nose()) * way, time).low - trough) / way;
  return std::abs(slope) < kSteepestDive ? slope : 0;
}

}  // namespace

void steerUnderSurface(const Config& config, const Knot& now, double time, DesiredMotion& desired) {
  // A fish that takes its depth from the surface would lag behind a slope, were it not told of it.
  const bool follows = desired.height > desired.surface - config.depth - config.thickness;
  const double along = follows ? slopeOfTroughs(config, now, time, desired.surface) : 0;
  desired.slope += along;

  const HeadroomProbe probe(config, now, time, std::max<double>(now.speed, desired.speed));
  const double needed = probe.slopeAlong(desired.heading);
  if (needed >= std::min(along, 0.0)) return;
  if (needed > -kInfinity) {
    desired.height = std::min(desired.height, now.position.y);
    desired.slope = std::min(desired.slope, std::max(needed, -kSteepestDive));
  }
  if (needed >= -kSteepestDive) return;

  // The fish tries the whole of the side that it has already turned to first, so that it does not dither.
  const Vec3 wanted = desired.heading;
  const double first_side = yawBetween(wanted, now.nose()) >= 0 ? 1 : -1;
  desired.urgency = std::max(desired.urgency, kStepUrgency);
  for (const double side : {first_side, -first_side}) {
    for (const double turn : kTurnsAside) {
      const Vec3 heading = yawed(wanted, side * turn);
      if (probe.slopeAlong(heading) < -kSteepestDive) continue;
      desired.heading = heading;
      return;
    }
  }
}

Aabb boundsOfKnots(Trajectory trajectory) {
  Aabb box;
  for (const Knot& knot : trajectory) box.include(knot.position);
  return box;
}

bool staysInWater(const Config& config, Trajectory trajectory, double time) {
  const Aabb box = boundsOfKnots(trajectory);
  if (config.water.bandOver(box, time).low > box.high.y) return true;

  double height = trajectory[0].position.y;
  double trough = config.water.bandAt(trajectory[0].position, time).low;
  const double allowed = height > trough ? height - trough + kStrandedSlack : 0;
  for (std::size_t k = 0; k + 1 < trajectory.size(); ++k) {
    const Segment segment(trajectory, k, config.tick);
    const double way = length(trajectory[k + 1].position - trajectory[k].position);
    const int probes = 1 + static_cast<int>(way / kTrajectoryProbeStep);
    for (int probe = 1; probe <= probes; ++probe) {
      // A step may lie anywhere between two probes, so each must be under the troughs at both.
      const Vec3 point = segment.position(static_cast<double>(probe) / probes);
      const double last_height = std::exchange(height, point.y);
      const double last_trough = std::exchange(trough, config.water.bandAt(point, time).low);
      if (std::max(height, last_height) - std::min(trough, last_trough) > allowed) return false;
    }
  }
  return true;
}

}  // namespace jostle::school
