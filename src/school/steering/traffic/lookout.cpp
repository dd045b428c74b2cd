// Room beside an obstacle is found by sphere tracing in its distance field, along the fish's way as the
// obstacle sees it. Room beside another fish is the distance from that way to its spine.
#include "school/steering/traffic/lookout.h"

#include "school/state/spine.h"
#include "school/state/trajectory.h"

namespace jostle::school {
namespace {

/// After the segments of a swim, each step is this much longer than the last, up to a limit in seconds.
constexpr double kStepGrowth = 1.5;
constexpr double kLongestStep = 1.0 / 3;

/// The horizon is the time to react, to turn by this many radians, and to swim this many times the obstacle's
/// girth, since a fish moves aside at only a part of its speed.
constexpr double kReactionSeconds = 1.2;
constexpr double kHorizonTurn = 1.5;
constexpr double kHorizonGirths = 1.2;

/// A stretch is rounded so finely that no part of a mesh moves by much more than half this many lengths.
constexpr double kStretchRounding = 0.2;
/// All the fields are dropped when they pass this many cells, which take about 50 MB.
constexpr std::size_t kMostFieldCells = 500'000;
/// A field takes as much memory as this many cells, before it has any.
constexpr std::size_t kCellsPerField = 8;

/// Sphere tracing steps by at least this many lengths, and by at least a share of the whole way.
constexpr double kLeastTraceStep = 0.5;
constexpr double kLeastTraceShare = 1.0 / 24;

/// A fish's way as the obstacle sees it counts as straight, which holds up to a turn of this many radians.
constexpr double kMostGlimpseTurn = 1.2;

double angleTurned(const KeyedPose& pose, double begin, double end) {
  double angle = 0;
  pose.forEachLeg(begin, end, [&](const PoseLeg& leg, double from, double until) {
    if (!leg.isHidden()) angle += leg.angle() * (leg.shareAt(until) - leg.shareAt(from));
    return true;
  });
  return angle;
}

/// Returns the distance from a point to a box, which is negative inside it.
double signedDistanceTo(const Aabb& box, Vec3 point) {
  const Vec3 beyond = max(box.low - point, point - box.high);
  return length(max(beyond, {})) + std::min(largest(beyond), 0.0);
}

Affine inwardOf(const StretchedPose& pose) {
  const Mat3 back = transposed(pose.rotation);
  return {back, -(back * pose.translation)};
}

/// Returns the middle one of a box's three extents. It is how far there is to go round a wall or a rod.
double girthOf(const Aabb& box) {
  const Vec3 extent = box.extent();
  return extent.x + extent.y + extent.z - largest(extent) + largest(-extent);
}

}  // namespace

Lookout::Lookout(const Config& config) : config_(config), looks_{0} {
  for (double step = config.tick; looks_.back() + step < kObstacleLookSeconds;) {
    looks_.push_back(looks_.back() + step);
    if (looks_.size() >= kSwimKnots) step = std::min(step * kStepGrowth, kLongestStep);
  }
  JOSTLE_ASSERT(looks_.size() <= kMostSteps);
}

void Lookout::prepare(double time) {
  time_ = time;
  trimFields();
  const std::vector<MovingMesh>& obstacles = config_.moving_obstacles.all;
  sightings_.resize(obstacles.size());
  for (std::size_t k = 0; k < obstacles.size(); ++k) sight(obstacles[k], sightings_[k]);

  leader_bounds_ = {};
  for (const auto& leader : config_.leaders.all) {
    leader->forEachSlab(time, time + kLeaderLookSeconds, [&](const LeaderSlab& slab, double, double) {
      leader_bounds_ = merged(leader_bounds_, slab.bounds());
    });
  }
}

void Lookout::sight(const MovingMesh& obstacle, Sighting& sighting) {
  std::vector<StretchedPose> poses;
  double girth = 0;
  for (const double look : looks_) {
    poses.push_back(obstacle.pose().at(time_ + look));
    girth = std::max(girth, girthOf(transformed(obstacle.bounds(), {poses.back().stretch, {}})));
  }
  const double speed = std::max(config_.control(Control::kSpeed, time_), kLeastEvasionCruise);
  sighting.obstacle = &obstacle;
  sighting.horizon = std::min(looks_.back(), kReactionSeconds + kHorizonTurn / config_.settings.turn_rate +
                                                 kHorizonGirths * girth / speed);
  sighting.bounds = sighting.whole_bounds = {};
  sighting.glimpses.assign(looks_.size() - 1, {});
  for (std::size_t step = 0; step < sighting.glimpses.size(); ++step) {
    Glimpse& glimpse = sighting.glimpses[step];
    glimpse.bounds = obstacle.boundsDuring(time_ + looks_[step], time_ + looks_[step + 1]);
    sighting.whole_bounds = merged(sighting.whole_bounds, glimpse.bounds);
    if (looks_[step] >= sighting.horizon) continue;
    sighting.bounds = sighting.whole_bounds;
    if (angleTurned(obstacle.pose(), time_ + looks_[step], time_ + looks_[step + 1]) > kMostGlimpseTurn)
      continue;
    glimpse.first_inward = inwardOf(poses[step]);
    glimpse.last_inward = inwardOf(poses[step + 1]);
    glimpse.field = &fieldOf(obstacle, poses[step + 1].stretch);
  }
}

const DistanceOctree& Lookout::fieldOf(const MovingMesh& obstacle, const Mat3& stretch) {
  Mat3 rounded;
  std::array<double, 9> key{};
  for (int column = 0; column < 3; ++column) {
    const double step = kStretchRounding / std::max(at(obstacle.reach(), column), 1e-100);
    for (int row = 0; row < 3; ++row) {
      // Adding zero makes a negative zero positive, since the two share a key.
      key[3 * column + row] = std::round(at(stretch.column[column], row) / step) * step + 0.0;
      at(rounded.column[column], row) = key[3 * column + row];
    }
  }
  auto& fields = fields_[&obstacle.mesh().data()];
  return fields.try_emplace(key, obstacle.mesh(), obstacle.winding(), rounded).first->second;
}

void Lookout::trimFields() {
  std::size_t cells = 0;
  std::erase_if(fields_, [&](const auto& entry) {
    for (const auto& [key, field] : entry.second) cells += field.cells() + kCellsPerField;
    return std::ranges::none_of(config_.moving_obstacles.all, [&](const MovingMesh& obstacle) {
      return &obstacle.mesh().data() == entry.first;
    });
  });
  if (cells > kMostFieldCells) fields_.clear();
}

bool Lookout::mayEnter(const Sighting& sighting, const Aabb& box, double begin, double end) const {
  if (end - time_ > looks_.back()) return intersect(box, sighting.obstacle->boundsDuring(begin, end));
  if (!intersect(box, sighting.whole_bounds)) return false;
  for (std::size_t step = 0; step < sighting.glimpses.size() && time_ + looks_[step] < end; ++step) {
    if (time_ + looks_[step + 1] > begin && intersect(box, sighting.glimpses[step].bounds)) return true;
  }
  return false;
}

double Lookout::roomBeside(const Glimpse& glimpse, Vec3 from, Vec3 to, double enough) {
  if (!intersect(grown({min(from, to), max(from, to)}, enough), glimpse.bounds)) return enough;
  // The trace runs backward. It leaves out the start of the step, which is the end of the step before.
  const Vec3 last = glimpse.last_inward * to;
  const Vec3 back = glimpse.first_inward * from - last;
  const double way = length(back) + 1e-9;
  const double least_step = std::max(kLeastTraceStep, kLeastTraceShare * way);
  double room = enough;
  for (double gone = 0; gone < way;) {
    const Vec3 point = last + back * (gone / way);
    const double distance = glimpse.field != nullptr ? glimpse.field->at(point, enough + way - gone)
                                                     : signedDistanceTo(glimpse.bounds, point);
    room = std::min(room, distance);
    gone += std::max(distance - (room + enough) / 2, least_step);
  }
  return room;
}

double Lookout::roomAmongLeaders(std::size_t step, Vec3 from, Vec3 to, double enough) const {
  const double begin = time_ + looks_[step];
  const Vec3 velocity = (to - from) / (looks_[step + 1] - looks_[step]);
  double room = enough;
  const auto measure = [&](const LeaderSlab& slab, double first, double last) {
    const Vec3 a = from + velocity * (first - begin);
    const Vec3 b = from + velocity * (last - begin);
    slab.forEachNear(grown({min(a, b), max(a, b)}, std::max(room, 0.0)), [&](const MovingCapsule& other) {
      const Vec3 first_off = a - other.centreAt(other.shareAt(first));
      const Vec3 last_off = b - other.centreAt(other.shareAt(last));
      // Most fish are ruled out by the way of their centre alone.
      const Vec3 travel = last_off - first_off;

      const double reach = std::max(0.0, room + other.radius) + other.half_spine;
      if (lengthSq(offsetFromSegment(-first_off, travel)) > reach * reach) return;
      const Vec3 half = (other.first_nose + other.last_nose) * (other.half_spine / 2);
      const Spine way{first_off + travel / 2, travel / 2};
      room = std::min(room, distanceBetween(way, {{}, half}) - other.radius);
    });
  };
  for (const auto& leader : config_.leaders.all)
    leader->forEachSlab(begin, time_ + std::min(looks_[step + 1], kLeaderLookSeconds), measure);
  return room;
}

}  // namespace jostle::school
