// A closed surface that faces outward may be a boulder or a block, or a room that was made from a box. A room
// has a level floor and upright walls, but so has a block, and only their use tells them apart. A room has
// furniture standing on its floor. An empty box is a block if it stands on something or carries something.
#include "contact/solid.h"

#include "collision/sphere_cast.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "scene/query.h"

namespace jostle {
namespace {

constexpr std::size_t kBehindSamples = 16;

/// A floor is level if the cosine between its normal and up is above this, and a wall is upright if its
/// cosine is below the second.
constexpr double kLevelFloor = 0.999;
constexpr double kUprightWall = 0.1;

/// Furniture is at least this share of its room's height in size.
constexpr double kLeastFurniture = 1.0 / 8;
/// A room is this many times as wide as a piece of its furniture is large. A box that is about as tall as it
/// is long is more often a crate or a pillar, and needs the second number.
constexpr double kLowRoomWidths = 1.5;
constexpr double kTallRoomWidths = 4;
/// An empty box that is lower than this share of its width is a slab.
constexpr double kLeastEmptyHeight = 1.0 / 6;
/// One thing stands on another if the space between them is below this share of its size.
constexpr double kStandingSlack = 0.01;
/// To whoever adds props, this many that stand in a box already show that it is a room, however small they
/// are.
constexpr int kManyStanding = 32;

/// The space round a point, within an object that encloses it. Heights are measured from the point.
struct Hollow {
  bool has_walls = false;  // it has a level floor or none, and upright walls
  double floor = 0;
  double height = 0;
  double width = kInfinity;
  double length = 0;
};

Hollow measureHollow(const MeshInstance& outer, Vec3 point, Vec3 up) {
  Hollow hollow;
  const std::optional<TriangleHit> ceiling = castRay(outer, {point, up});
  const std::optional<TriangleHit> floor = castRay(outer, {point, -up});
  if (!ceiling || (floor && std::abs(dot(outer.normal(floor->triangle), up)) < kLevelFloor)) return {};
  hollow.floor = floor ? -floor->time : outer.lowest(up, kGapPerSize * outer.size()) - dot(point, up);
  hollow.height = ceiling->time - hollow.floor;

  // The ways across are square to the first wall that is met, and halfway between those.
  const std::optional<TriangleHit> first = castRay(outer, {point, perpendicular(up)});
  const Vec3 x = first ? normalized(across(outer.normal(first->triangle), up)) : Vec3{};
  if (x == Vec3{}) return {};
  const Vec3 y = cross(up, x);
  int leaning = 0;
  for (const Vec3 way : {x, y, normalized(x + y), normalized(x - y)}) {
    double span = 0;
    for (const Vec3 half : {way, -way}) {
      const std::optional<TriangleHit> wall = castRay(outer, {point, half});
      if (!wall) return {};
      span += wall->time;
      leaning += std::abs(dot(outer.normal(wall->triangle), up)) > kUprightWall ? 1 : 0;
    }
    hollow.width = std::min(hollow.width, span);
    if (way == x || way == y) hollow.length = std::max(hollow.length, span);
  }
  hollow.has_walls = leaning <= 2;
  return hollow;
}

bool hasSpaceFor(const Hollow& hollow, const MeshInstance& inner) {
  // A wall or a counter is long too, but it is narrower than it is tall.
  const bool is_low = hollow.length > 1.2 * hollow.height && hollow.width > 0.9 * hollow.height;
  return hollow.has_walls && hollow.width > (is_low ? kLowRoomWidths : kTallRoomWidths) * inner.size();
}

bool isFurnitureSized(const Hollow& hollow, const MeshInstance& inner) {
  return inner.size() > kLeastFurniture * hollow.height;
}

/// The heights between which an instance lies.
struct Heights {
  Heights(const MeshInstance& instance, Vec3 up)
      : bottom(instance.lowest(up, kGapPerSize * instance.size())),
        top(-instance.lowest(-up, kGapPerSize * instance.size())) {}
  double bottom;
  double top;
};

std::vector<ObjectId> withOneMore(std::span<const ObjectId> ascending, ObjectId id) {
  std::vector<ObjectId> ids(ascending.begin(), ascending.end());
  ids.insert(std::lower_bound(ids.begin(), ids.end(), id), id);
  return ids;
}

}  // namespace

bool isBehindFaces(const MeshInstance& inner, const MeshInstance& outer, Vec3 up, double slack) {
  // Most props are above the ground whose box they are in, which one ray shows.
  const Vec3 centre = inner.centre();
  if (!intersect(outer.bounds(), {centre, centre}) ||
      !castRay(outer, {.origin = centre, .travel = offPole(up), .any_hit = true}))
    return false;
  // A point that is on the outer surface could be taken for either side of it.
  const std::size_t count = inner.mesh->tree().size();
  std::optional<Vec3> point;
  for (std::size_t k = 0; k < std::min(count, kBehindSamples) && !point; ++k) {
    const Triangle t =
        inner.triangle(static_cast<std::uint32_t>(k * count / std::min(count, kBehindSamples)));
    const Vec3 middle = (t[0] + t[1] + t[2]) / 3;
    if (!isNear(middle, outer, slack)) point = middle;
  }
  if (!encloses(outer, point.value_or(centre), up, Underside::kMayBeOpen)) return false;
  // What stands on the front of a face is on a shelf, in a cupboard whose sides are single sheets.
  const std::optional<TriangleHit> shelf = castRay(outer, {centre, -up, inner.size()});
  return !shelf || dot(outer.normal(shelf->triangle), up) <= 0 ||
         std::abs(dot(centre, up) - shelf->time - Heights(inner, up).bottom) >
             kStandingSlack * inner.size() + slack;
}

const Rooms::Signs& Rooms::signsOf(ObjectId id) {
  const auto [known, is_new] = signs_.try_emplace(id);
  Signs& signs = known->second;
  if (!is_new) return signs;
  const Vec3 up = world_.up();
  const MeshInstance outer = world_.instance(id);
  const Heights box(outer, up);
  const double height = box.top - box.bottom;
  const std::vector<ObjectId> skipped = withOneMore(ignore_, id);
  const Vec3 low = outer.centre() + up * (box.bottom - dot(outer.centre(), up));
  if (const auto ground = castRay(world_, {low + up * (height / 20), -up, height / 10}, skipped)) {
    // What is met there may also be a rug or a pebble that lies within.
    const MeshInstance other = world_.instance(ground->object);
    signs.is_grounded = other.size() > outer.size() || Heights(other, up).top < box.bottom + 1e-3 * height ||
                        Heights(other, up).bottom < box.bottom - 1e-3 * height;
  }
  // A building is sunk in ground that runs on beyond it.
  const auto isSmaller = [&](ObjectId other) {
    return world_.instance(other).size() <= outer.size() ||
           std::binary_search(skipped.begin(), skipped.end(), other);
  };
  signs.is_grounded |= castRayPast(world_, {low, up, height, true}, isSmaller).has_value();

  // The objects are swept from one side, so that the search can end without having listed them all.
  int standing = 0;
  double limit = 1;
  const Aabb bounds = grown(outer.bounds(), kTouchGaps * gapOf(world_, outer));
  const Vec3 sweep{bounds.extent().x, 0, 0};
  world_.broadPhase().cast({bounds.low, bounds.high - sweep}, sweep, limit, [&](ObjectId other) {
    if (std::binary_search(skipped.begin(), skipped.end(), other) || !world_.hasTriangles(other)) return;
    const MeshInstance prop = world_.instance(other);
    if (prop.size() >= outer.size()) return;
    const Heights own(prop, up);
    const double slack = kStandingSlack * prop.size();
    const Vec3 top = prop.centre() + up * (own.top + slack - dot(prop.centre(), up));
    if (own.top > box.top - slack && own.bottom < box.top + slack)
      signs.is_laden |= castRay(outer, {top, -up, own.top - own.bottom + 2 * slack}).has_value();
    if (own.top < box.bottom - slack || own.top > box.top - slack) return;

    // Furniture is on the floor, a little sunk in it, or on a floor of other objects that is just above it.
    const Hollow hollow = measureHollow(outer, top, up);
    const double rise = own.bottom - dot(top, up) - hollow.floor;
    const double tallness = own.top - own.bottom;
    if (!hollow.has_walls || rise > hollow.height / 10 || rise < -tallness - slack) return;
    const Ray down{top, -up, tallness + 2 * slack};
    if (rise > slack && !castRay(world_, down, withOneMore(skipped, other))) return;
    const bool is_flooring = tallness < hollow.height / 10 && prop.size() > hollow.width / 2;
    if (!is_flooring && !hasSpaceFor(hollow, prop)) return;
    signs.is_furnished = isFurnitureSized(hollow, prop) || !signs.is_grounded ||
                         (question_ == Question::kMayItGoThere && ++standing == kManyStanding);
    if (signs.is_furnished) limit = -1;
  });
  return signs;
}

/// Returns true if the instance is over something that is itself within the object, as a table is in a room
/// or a terrain in a sky dome.
bool Rooms::holdsGround(ObjectId id, const MeshInstance& inner, bool has_walls) const {
  const MeshInstance outer = world_.instance(id);
  if (!has_walls && outer.size() < length(world_.broadPhase().bounds().extent()) / 2) return false;
  Ray down{inner.centre(), -world_.up()};
  if (const auto floor = castRay(outer, down)) down.limit = floor->time - kTouchGaps * gapOf(world_, outer);
  if (down.limit <= 0 || (has_walls && down.limit == kInfinity)) return false;
  const std::optional<WorldHit> hit = castRay(world_, down, withOneMore(ignore_, id));
  if (!hit) return false;
  const MeshInstance ground = world_.instance(hit->object);
  return ground.size() < outer.size() && ground.size() > inner.size() &&
         (!has_walls || Heights(ground, world_.up()).bottom >
                            dot(down.origin, world_.up()) - down.limit - kStandingSlack * outer.size());
}

bool Rooms::isRoom(ObjectId id, const MeshInstance& inner) {
  if (const auto known = signs_.find(id); known != signs_.end() && known->second.is_furnished) return true;
  const Hollow hollow = measureHollow(world_.instance(id), inner.centre(), world_.up());
  const bool is_new = question_ == Question::kMayItGoThere;
  if (is_new && holdsGround(id, inner, hollow.has_walls)) return true;
  if (!hollow.has_walls) return false;
  const Signs& signs = signsOf(id);
  return signs.is_furnished ||
         (!signs.is_grounded && !signs.is_laden && hollow.height > kLeastEmptyHeight * hollow.width &&
          hasSpaceFor(hollow, inner) && (is_new || isFurnitureSized(hollow, inner)));
}

std::optional<ObjectId> findSolidAround(const World& world, const MeshInstance& instance,
                                        std::span<const ObjectId> ignore) {
  Rooms rooms(world, Rooms::Question::kMayItGoThere, ignore);
  std::optional<ObjectId> solid;
  world.broadPhase().overlapping({instance.centre(), instance.centre()}, [&](ObjectId id) {
    const MeshInstance outer = world.instance(id);
    if (solid || outer.size() <= instance.size() || std::binary_search(ignore.begin(), ignore.end(), id))
      return;
    if (world.hasTriangles(id) &&
        isBehindFaces(instance, outer, world.up(), kRestGaps * gapOf(world, instance)) &&
        !rooms.isRoom(id, instance))
      solid = id;
  });
  return solid;
}

}  // namespace jostle
