// The prop is raised along its axis, and one shape cast lowers it onto the ground. It never slides, so it
// stays on ground of any steepness.
#include "dressing/strewing/planting.h"

#include "collision/ray_cast.h"
#include "collision/shape_cast.h"
#include "contact/bearing.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/solid.h"

namespace jostle {
namespace {

/// The share of a prop's height that is its foot.
constexpr double kFootShare = 0.2;

/// Bumps may hold a prop off its point by this share of its foot's radius, and this share of its size.
constexpr double kBumpPerFoot = 0.5;
constexpr double kBumpPerSize = 0.02;

/// Under an upright prop, ground counts as no steeper than this, as rise over run.
constexpr double kSteepestRise = 8;

/// A flat prop beds by no more than this share of its height, or it would vanish.
constexpr double kDeepestShare = 0.9;

/// Neighbours keep this many of the larger one's gaps apart, so that neither counts as resting on the other.
constexpr double kApartGaps = kTouchGaps + 1;

/// Calls `visit` with each corner below a level, and each point where an edge crosses that level.
template <class Visit>
void visitFoot(const MeshInstance& part, Vec3 up, double level, const Visit& visit) {
  for (std::uint32_t index = 0; index < part.mesh->tree().size(); ++index) {
    const Triangle triangle = part.triangle(index);
    for (int k = 0; k < 3; ++k) {
      const double from = dot(triangle[k], up) - level;
      const double to = dot(triangle[(k + 1) % 3], up) - level;
      if (from <= 0) visit(triangle[k]);
      if ((from <= 0) != (to <= 0)) visit(triangle[k] + edge(triangle, k) * (from / (from - to)));
    }
  }
}

double bedDepth(const Planting& planting) {
  return std::min(planting.depth, kDeepestShare * planting.stance.height);
}

/// Returns how far above its point the prop first touches the ground, if it is lowered from `rise`.
std::optional<double> lowerFrom(const World& world, const Planting& planting, double rise,
                                std::span<const ObjectId> grounds) {
  const double travel = rise + planting.play();
  double limit = 1;
  for (const MeshInstance& part : planting.parts) {
    const MeshInstance start = shifted(part, planting.axis * rise);
    const double gap = gapOf(world, start);
    for (const ObjectId id : grounds) {
      if (isNear(start, world.instance(id), gap)) return {};
      castShape(sliding(start, planting.axis * -travel), world.instance(id), {gap, kStopGaps * gap}, limit);
      limit = std::max(limit, 0.0);
    }
  }
  return limit < 1 ? std::optional(rise - limit * travel) : std::nullopt;
}

}  // namespace

Stance stanceOf(std::span<const MeshInstance> parts, Vec3 up) {
  const Vec3 origin = parts[0].centre();
  double low = kInfinity;
  double high = -kInfinity;
  double size = 0;
  for (const MeshInstance& part : parts) {
    low = std::min(low, shifted(part, -origin).lowest(up, 0));
    high = std::max(high, -shifted(part, -origin).lowest(-up, 0));
    size = std::max(size, part.size());
  }
  const Vec3 east = perpendicular(up);
  const Vec3 north = cross(up, east);
  const double level = low + kFootShare * (high - low) + kGapPerSize * size;
  Aabb foot;
  for (const MeshInstance& part : parts) {
    visitFoot(shifted(part, -origin), up, level, [&](Vec3 point) {
      foot.include({dot(point, east), dot(point, north), 0});
    });
  }
  return {origin + east * foot.centre().x + north * foot.centre().y + up * low, length(foot.extent()) / 2,
          high - low, size};
}

Vec3 meanNormal(const World& world, const GroundPoint& at, double foot_radius) {
  const MeshInstance ground = shifted(world.instance(at.ground), -at.point);
  const double reach = foot_radius / 2;
  // Returns the chord from one side of the foot to the other. Where the ground ends, the point itself stands
  // in.
  const auto chord = [&](Vec3 way) {
    Vec3 sum;
    for (const double side : {1.0, -1.0}) {
      const Ray ray{(way * side + at.normal) * reach, -at.normal, 2 * reach};
      if (const auto hit = castRay(ground, ray)) sum += (ray.origin + ray.travel * hit->time) * side;
    }
    return sum == Vec3{} ? way : sum;
  };
  const Vec3 east = perpendicular(at.normal);
  return normalized(cross(chord(east), chord(cross(at.normal, east))));
}

double Planting::play() const {
  const double rise = std::min(length(across(normal, axis)) / std::abs(dot(normal, axis)), kSteepestRise);
  return stance.foot_radius * (rise + kBumpPerFoot) + kBumpPerSize * stance.size;
}

Aabb Planting::reach() const {
  Aabb box;
  for (const MeshInstance& part : parts) {
    box = merged(box, shifted(part, axis * play()).bounds());
    box = merged(box, shifted(part, axis * -(play() + depth)).bounds());
  }
  return grown(box, kBumpPerSize * stance.size);
}

std::optional<Vec3> plant(const World& world, const Planting& planting, std::span<const ObjectId> grounds,
                          std::span<const ObjectId> others) {
  // On crowded ground most points are taken, and that shows most cheaply before the prop is lowered.
  const Vec3 sink = planting.axis * -bedDepth(planting);
  const auto isSmall = [&](ObjectId id) { return world.instance(id).size() < 4 * planting.stance.size; };
  std::vector<ObjectId> neighbours;
  std::copy_if(others.begin(), others.end(), std::back_inserter(neighbours), isSmall);
  if (isCrowdedBy(world, planting.parts, sink, neighbours)) return {};

  // A low ceiling may be part of the ground, as in a set of shelves, so lower starts are tried too. Only
  // those that can see the point will do, or a flat prop would land on the shelf above.
  double headroom = planting.play();
  const double gap = gapOf(world, planting.parts[0]);
  for (const ObjectId id : grounds) {
    const Ray ray{planting.stance.base + planting.normal * gap, planting.axis, headroom};
    if (const auto hit = castRay(world.instance(id), ray)) headroom = hit->time;
  }
  for (const double rise : {headroom, headroom / 4, kReachGaps * gap}) {
    const std::optional<double> rest = lowerFrom(world, planting, rise, grounds);
    if (!rest) continue;
    const Vec3 shift = planting.axis * *rest + sink;
    return isCrowdedBy(world, planting.parts, shift, others) ? std::nullopt : std::optional(shift);
  }
  return {};
}

double depthIn(const World& world, const Planting& planting, ObjectId ground) {
  const auto isSunk = [&](const MeshInstance& part) {
    return isNear(part, world.instance(ground), kStartGaps * gapOf(world, part));
  };
  if (std::none_of(planting.parts.begin(), planting.parts.end(), isSunk)) return 0;
  // A start that is too low is still in the ground, and one that is too high may be in a shelf above.
  for (const double share : {1.0, 0.25, 0.05}) {
    if (const auto rest = lowerFrom(world, planting, share * planting.stance.height, {&ground, 1}))
      return *rest;
  }
  return 0;
}

bool isCrowdedBy(const World& world, std::span<const MeshInstance> parts, Vec3 shift,
                 std::span<const ObjectId> others) {
  for (const MeshInstance& part : parts) {
    const MeshInstance moved = shifted(part, shift);
    const double most_apart = Bearing::reachOf(world, moved) + gapOf(world, moved);
    const Aabb box = grown(moved.bounds(), most_apart);
    for (const ObjectId id : others) {
      const MeshInstance other = world.instance(id);
      if (!intersect(box, other.bounds())) continue;
      const double apart =
          std::min(kApartGaps * std::max(gapOf(world, moved), gapOf(world, other)), most_apart);
      if (isNear(moved, other, apart) || encloses(moved, other, world.up(), Underside::kMayBeOpen))
        return true;
    }
  }
  return false;
}

bool isPlantedInSolid(const World& world, const Planting& planting, Vec3 shift,
                      std::span<const ObjectId> ignore) {
  // The prop is taken as it was before it was bedded, since it may well be bedded in the solid of the ground.
  const MeshInstance resting = shifted(planting.parts[0], shift + planting.axis * bedDepth(planting));
  return findSolidAround(world, resting, ignore).has_value();
}

}  // namespace jostle
