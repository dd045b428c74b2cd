// The rule is that of Karamouzas, Heil, van Beek and Overmars, "A Predictive Collision Avoidance Model for
// Pedestrian Simulation", with capsules in place of discs.
#include "school/steering/neighbours.h"

#include <numeric>

#include "geometry/closest_points.h"

namespace jostle::school {
namespace {

/// A school whose ticks are this long needs no earlier warning. Any other looks round about this often.
constexpr double kGlanceSeconds = 1.0 / 8;
/// A fish looks ahead by the time in which it swims this many lengths, but for no less than the second time.
constexpr double kGlanceLengths = 1.5;
constexpr double kLeastGlanceAhead = 0.35;
/// A fish sees the neighbours within this many of its lengths.
constexpr double kGlanceRange = 2.2;
/// A fish gives way to a neighbour that will pass nearer than this, in its own lengths.
constexpr double kComfortGap = 0.22;
constexpr std::size_t kGlancesPerTask = 256;

// A push of 1 turns a fish by this many radians, pitches it by this much, and takes this share of its speed.
constexpr double kGiveWayTurn = 0.9;
constexpr double kGiveWayPitch = 0.35;
constexpr double kGiveWayBrake = 0.6;
/// Fish::give_way holds a push of 1 as this.
constexpr double kGiveWaySteps = 127;

}  // namespace

Neighbours::Neighbours(const Config& config)
    : config_(config), needed_(config.tick < kGlanceSeconds && config.settings.avoid) {}

void Neighbours::gather(const Tick& tick) {
  gathered_.clear();
  for (std::uint32_t row = 0; row < tick.fish.size(); ++row) {
    const Fish& fish = tick.fish[row];
    const Trajectory trajectory = tick.trajectoryOf(fish);
    const double radius = config_.bodyRadius(fish.size);
    if (fish.leap_segments == 0) {
      const Knot& now = trajectory[0];
      gathered_.push_back(
          {now.position, now.velocity(), now.nose() * (fish.size / 2 - radius), radius, row, false});
    }
    // No swimmer may plan to stop on the way of a leap, so all that is left of it stands like a rope.
    for (std::size_t k = 0; fish.leap_segments > 0 && k + 1 < trajectory.size(); ++k) {
      const auto index = static_cast<float>(k);
      if (index > fish.take_off + 1 && index + 2 < fish.landing) continue;
      const Vec3 stride = trajectory[k + 1].position - trajectory[k].position;
      const int pieces = static_cast<int>(length(stride)) + 1;
      for (int piece = 0; piece < pieces; ++piece) {
        gathered_.push_back({trajectory[k].position + stride * ((piece + 0.5) / pieces),
                             {},
                             stride * (0.5 / pieces),
                             radius,
                             row,
                             true});
      }
    }
  }
}

void Neighbours::sortIntoCells(double range) {
  Aabb bounds;
  for (const Neighbour& one : gathered_) bounds.include(one.position);
  grid_ = {bounds, range, 4 * gathered_.size() + 256, 4};
  cell_starts_.assign(grid_.cells() + 1, 0);
  for (const Neighbour& one : gathered_) ++cell_starts_[grid_.cellOf(one.position)];
  std::partial_sum(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
  sorted_.resize(gathered_.size());
  for (const Neighbour& one : gathered_) sorted_[--cell_starts_[grid_.cellOf(one.position)]] = one;
}

Vec3 Neighbours::pushOn(const Neighbour& fish, double horizon) const {
  Vec3 push;
  const auto heed = [&](const Neighbour& other) {
    const Vec3 apart = fish.position - other.position;
    const Vec3 closing = other.velocity - fish.velocity;
    const double nearest_time = std::clamp(dot(apart, closing) / (lengthSq(closing) + 1e-12), 0.0, horizon);
    const double reach = length(fish.half_spine) + length(other.half_spine) + fish.radius + other.radius;
    if (length(apart - closing * nearest_time) > reach + kComfortGap) return;
    // Long bodies can meet before their centres are nearest, so half that time counts too.
    for (const double time : {nearest_time / 2, nearest_time}) {
      const Vec3 tail = apart - closing * time - fish.half_spine;
      const auto [s, t] =
          nearestOnSegments(tail, fish.half_spine * 2, -other.half_spine, other.half_spine * 2);
      const Vec3 way = tail + fish.half_spine * (2 * s) - other.half_spine * (2 * t - 1);
      const double alarm = std::max(0.0, 1 - (length(way) - fish.radius - other.radius) / kComfortGap);
      // Two spines that would cross give no way out, so the way between the fish now decides.
      push += normalized(way + apart * 0.05) * (0.5 * std::min(alarm, 1.5) * (1 - 0.5 * time / horizon));
    }
  };
  const std::int64_t column = grid_.column(fish.position.x);
  const std::int64_t row = grid_.row(fish.position.z);
  for (int k = 0; k < 9; ++k) {
    const std::uint32_t cell = grid_.cell(column + k % 3 - 1, row + k / 3 - 1);
    for (std::uint32_t slot = cell_starts_[cell]; slot < cell_starts_[cell + 1]; ++slot) {
      const Neighbour& other = sorted_[slot];
      if (other.row != fish.row && length(other.position - fish.position) * grid_.per_unit < 1) heed(other);
    }
  }
  return push;
}

void Neighbours::look(Tick& tick, Workers& workers) {
  if (!needed_ || tick.index % static_cast<std::int64_t>(kGlanceSeconds / config_.tick) != 0) return;
  gather(tick);
  sortIntoCells(kGlanceRange * (1 + config_.settings.size_variation));
  const double speed = std::max(0.5, config_.control(Control::kSpeed, config_.timeOf(tick.index)));
  const double horizon = std::max(kLeastGlanceAhead, kGlanceLengths / speed);
  workers.forEachInBatches(sorted_.size(), kGlancesPerTask, [&](std::size_t k) {
    if (sorted_[k].is_leap) return;
    Fish& fish = tick.fish[sorted_[k].row];
    const Vec3 push = pushOn(sorted_[k], horizon);
    const Vec3 heading = headingOf(tick.knots[fish.first_knot].nose());
    const std::array parts{dot(push, leftOf(heading)), push.y, -dot(push, heading)};
    // Half of the last push stays, or a fish would swerve, find itself clear, and swerve back.
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const double steps = std::clamp(parts[part], -1.0, 1.0) * kGiveWaySteps;
      fish.give_way[part] = static_cast<std::int8_t>((fish.give_way[part] + steps) / 2);
    }
  });
}

void giveWay(const Fish& fish, const Knot& now, DesiredMotion& desired) {
  const auto [left, up, back] = fish.give_way;
  const Vec3 heading = headingOf(now.nose());
  const double aside = left / kGiveWaySteps;
  desired.heading =
      normalized(lerp(desired.heading, heading, std::abs(aside)) + leftOf(heading) * (kGiveWayTurn * aside));
  desired.slope += kGiveWayPitch * up / kGiveWaySteps;
  desired.speed *= 1 - kGiveWayBrake * std::max(back / kGiveWaySteps, -0.2);
}

}  // namespace jostle::school
