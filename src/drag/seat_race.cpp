#include "drag/seat_race.h"

namespace jostle {
namespace {

/// A stride is at least this share of the runner's distance from the start, and this share of the size.
constexpr double kSeatStride = 0.5;
constexpr double kFirstSeatStride = 0.04;

constexpr std::size_t kMaxSeatRunners = 16;
/// Two directions count as one if their cosine is above this.
constexpr double kSameSeatWay = 0.9;

/// Runners that fan out along the surface also rise from it by this slope, so as to clear rough ground.
constexpr double kFanRise = 0.3;

/// Returns the normal of the obstacle's triangle, on the side of the mover's centre.
Vec3 wallOf(const Hold& hold) {
  const Triangle triangle = shifted(hold.obstacle, -hold.mover.centre()).triangle(hold.id.pair.obstacle);
  const Vec3 normal = normalized(areaNormal(triangle));
  return dot(normal, triangle[0]) > 0 ? -normal : normal;
}

/// Returns how far an instance's box reaches from its centre along a unit direction.
double reachAlong(const MeshInstance& instance, Vec3 direction) {
  return dot(abs(transposedTimes(instance.matrix.linear, direction)), instance.mesh->bounds.extent()) / 2;
}

/// Returns the obstacle's own axis along which the two boxes part soonest, leaving out those along `barred`.
Vec3 wayOutOfBox(const Hold& hold, Vec3 barred) {
  Vec3 best;
  double least = kInfinity;
  for (const Vec3 column : hold.obstacle.matrix.linear.column) {
    const Vec3 axis = normalized(column);
    const double apart = dot(hold.mover.centre() - hold.obstacle.centre(), axis);
    const double overlap = reachAlong(hold.mover, axis) + reachAlong(hold.obstacle, axis) - std::abs(apart);
    if (axis == Vec3{} || std::abs(dot(axis, barred)) > kSameSeatWay || overlap >= least) continue;
    best = apart < 0 ? -axis : axis;
    least = overlap;
  }
  return best;
}

}  // namespace

void SeatRace::fanOut(const Hold& hold, Vec3 up, Vec3 open_side) {
  const Runner start{runners_[0].origin, {}};
  advance(runners_[0], hold);
  const Vec3 wall = across(wallOf(hold), normal_);
  for (const Vec3 way : {up, across(wayOutOfBox(hold, normal_), normal_), wall, across(open_side, normal_)})
    branch(start, way, hold);
  const Vec3 first = length(wall) > kFanRise ? normalized(wall) : perpendicular(normal_);
  const Vec3 second = cross(normal_, first);
  for (const Vec3 way : {first, -first, second, -second}) branch(start, way + normal_ * kFanRise, hold);
}

bool SeatRace::nextWithin(double reach) {
  double least_sq = reach * reach;
  bool found = false;
  for (std::size_t k = 0; k < runners_.size(); ++k) {
    if (runners_[k].is_retired || lengthSq(runners_[k].shift()) >= least_sq) continue;
    least_sq = lengthSq(runners_[k].shift());
    current_ = k;
    found = true;
  }
  return found;
}

void SeatRace::stride(const std::optional<Hold>& hold) {
  const Runner runner = runners_[current_];
  advance(runners_[current_], hold);
  // A runner that has left one thing and is in another is in a corner, where the way out turns.
  if (!hold || !runner.last_hold || runner.last_hold->obstacle == hold->id.obstacle) return;
  for (const Vec3 way : {wayOutOfBox(*hold, runner.direction), wallOf(*hold)})
    branch(runner, across(way, runner.direction), *hold);
}

void SeatRace::advance(Runner& runner, const std::optional<Hold>& hold) const {
  double length = std::max(kSeatStride * runner.distance, kFirstSeatStride * size_);
  if (hold) runner.last_hold = hold->id;
  if (hold && hold->crosses) {
    const PlacedPair pair(hold->mover, hold->obstacle, hold->id.pair);
    length = std::max(length, exitDistance(pair.mover, pair.obstacle, runner.direction, gap_));
  }
  runner.distance += length;
}

/// Sends a new runner off from where another stands, unless one has gone that way already.
void SeatRace::branch(const Runner& from, Vec3 way, const Hold& hold) {
  Runner runner{from.shift(), normalized(way), from.direction};
  const auto is_alike = [&](const Runner& other) {
    return dot(other.direction, runner.direction) > kSameSeatWay &&
           (other.came_along == runner.came_along || dot(other.came_along, runner.came_along) > kSameSeatWay);
  };
  if (length(way) < kFanRise || dot(runner.direction, normal_) < -1e-6 ||
      runners_.size() == kMaxSeatRunners || std::any_of(runners_.begin(), runners_.end(), is_alike))
    return;
  advance(runner, hold);
  runners_.push_back(runner);
}

}  // namespace jostle
