// A sky dome is usually the largest object of its scene, but it is not the ground: everything would float. It
// does not float either, nor cross the ground that runs out through it. It is told from a room, a cave or a
// boulder by having the ground within it, and by holding nothing up.
#include "dressing/audit/backdrop.h"

#include "base/safepoint.h"
#include "collision/ray_cast.h"
#include "collision/shape_cast.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "dressing/audit/clash.h"

namespace jostle {
namespace {

/// Only this many of the largest objects may be backdrops.
constexpr std::size_t kMostBackdrops = 4;
/// What touches an object is counted among this many of its neighbours.
constexpr std::size_t kSampledNeighbours = 256;
/// Sizes that differ by less than this share are the same.
constexpr double kSameSceneSize = 1e-5;

/// A terrain is this many times the size of its props. The second will do if it is wide.
constexpr double kLandSizes = 20;
constexpr double kWideLandSizes = 8;
/// An object is wide if it is at least this share of the size of the ground.
constexpr double kLeastWideShare = 0.25;
/// An object's top is sampled on a square grid with this many points each way.
constexpr int kReliefSide = 8;

/// Returns the largest few of the objects. Of those that are as large, the earliest is
/// first, since the others may be its twins.
std::vector<ObjectId> largestOf(const World& world, const std::vector<ObjectId>& ascending) {
  std::vector<ObjectId> largest;
  for (const ObjectId id : ascending) {
    safepoint();
    const double size = world.instance(id).size() * (1 - kSameSceneSize);
    auto place = largest.end();
    while (place != largest.begin() && world.instance(*(place - 1)).size() < size) --place;
    if (place - largest.begin() > static_cast<std::ptrdiff_t>(kMostBackdrops)) continue;
    largest.insert(place, id);
    if (largest.size() > kMostBackdrops + 1) largest.pop_back();
  }
  return largest;
}

struct Touchers {
  std::size_t count = 0;
  std::size_t sampled = 0;
};

/// Counts the objects that touch this one, leaving out those that are larger than `most_size`.
Touchers countTouchers(const World& world, ObjectId id, double most_size) {
  const MeshInstance instance = world.instance(id);
  std::vector<ObjectId> near;
  world.broadPhase().overlapping(grown(instance.bounds(), kTouchGaps * gapOf(world, instance)),
                                 [&](ObjectId other) {
                                   if (other != id && world.instance(other).size() <= most_size)
                                     near.push_back(other);
                                 });
  Touchers touchers{.sampled = std::min(near.size(), kSampledNeighbours)};
  for (std::size_t k = 0; k < touchers.sampled; ++k) {
    const ObjectId other = near[k * near.size() / touchers.sampled];
    const MeshInstance prop = world.instance(other);
    if (world.hasTriangles(other) && isNear(prop, instance, kWakeGaps * gapOf(world, prop))) ++touchers.count;
  }
  return touchers;
}

/// Estimates how many objects are on or over this one, among those that it is `sizes` times as large as.
std::size_t countPropsOver(const World& world, ObjectId id, double sizes) {
  const MeshInstance ground = world.instance(id);
  std::vector<ObjectId> near;
  world.broadPhase().overlapping(grown(ground.bounds(), ground.size()), [&](ObjectId other) {
    if (world.instance(other).size() * sizes < ground.size()) near.push_back(other);
  });
  const std::size_t sampled = std::min(near.size(), kSampledNeighbours);
  std::size_t over = 0;
  for (std::size_t k = 0; k < sampled; ++k) {
    const MeshInstance prop = world.instance(near[k * near.size() / sampled]);
    if (castRay(ground, {prop.centre() + world.up() * prop.size(), -world.up()})) ++over;
  }
  return over == 0 ? 0 : over * near.size() / sampled;
}

/// An object as it is seen from above.
struct Relief {
  Relief(const MeshInstance& instance, Vec3 up) {
    const Vec3 x = perpendicular(up);
    const Vec3 y = cross(up, x);
    const auto along = [&](Vec3 axis, int step) {
      const double low = instance.lowest(axis, kGapPerSize * instance.size());
      const double high = -instance.lowest(-axis, kGapPerSize * instance.size());
      return axis * (low + (high - low) * (step + 0.5) / kReliefSide);
    };
    const double above = dot(instance.centre(), up) + instance.size();
    std::size_t sloping = 0;
    for (int k = 0; k < kReliefSide * kReliefSide; ++k) {
      const Vec3 from = along(x, k / kReliefSide) + along(y, k % kReliefSide) + up * above;
      const std::optional<TriangleHit> hit = castRay(instance, {from, -up});
      if (!hit) continue;
      heights.push_back(above - hit->time);
      if (std::abs(dot(instance.normal(hit->triangle), up)) < 0.999) ++sloping;
    }
    std::sort(heights.begin(), heights.end());
    is_uneven = 3 * sloping > heights.size();
  }

  std::vector<double> heights;  // ascending
  bool is_uneven = false;       // as a terrain is, and a table or a floor is not
};

/// Returns true if the first object is a level sheet or slab, and the second a terrain that runs under it and
/// rises out of it.
bool floods(const World& world, ObjectId sheet_id, ObjectId terrain_id) {
  const MeshInstance sheet = world.instance(sheet_id);
  const MeshInstance terrain = world.instance(terrain_id);
  if (sheet.size() < kLeastWideShare * terrain.size() || !isSlab(sheet, world.up())) return false;
  const std::vector<double> levels = Relief(sheet, world.up()).heights;
  const Relief land(terrain, world.up());
  return !levels.empty() && land.is_uneven && land.heights.front() < levels.front() &&
         land.heights.back() > levels.back() && countPropsOver(world, terrain_id, kLandSizes) > 0 &&
         isNear(terrain, sheet, gapOf(world, terrain));
}

/// Returns true if much of a set of `count` objects stands on this one, and it is no piece of furniture.
bool isLikeGround(const World& world, ObjectId id, ObjectId ground, std::size_t count) {
  const MeshInstance object = world.instance(id);
  const bool is_wide = object.size() > kLeastWideShare * world.instance(ground).size();
  return 4 * countPropsOver(world, id, is_wide ? kWideLandSizes : kLandSizes) >= count &&
         ((is_wide && isSlab(object, world.up())) || Relief(object, world.up()).is_uneven);
}

/// Chooses among the `largest` objects, which have triangles and are no backdrops, in a set of `count`.
void guessGround(const World& world, const std::vector<ObjectId>& largest, std::size_t count,
                 Scenery& scenery) {
  if (largest.empty()) return;
  const ObjectId first = largest[0];
  scenery.grounds.push_back(first);
  for (const ObjectId id : std::span(largest).subspan(1)) {
    const bool is_water = floods(world, id, first);
    if (is_water || floods(world, first, id)) {
      scenery.grounds.push_back(id);
      // A plain that a hill is set into looks the same, but more stands on it.
      const auto [sheet, terrain] = is_water ? std::pair(id, first) : std::pair(first, id);
      const double most_size = world.instance(terrain).size() / kWideLandSizes;
      if (countTouchers(world, sheet, most_size).count <= countTouchers(world, terrain, most_size).count)
        scenery.waters.push_back(sheet);
    } else if (isLikeGround(world, id, first, count)) {
      scenery.like_ground.push_back(id);
    }
  }
}

/// Returns true if an object that was not said to be fixed is flat enough, or carries enough, to be the
/// ground. A room has a level floor just as a sky box has, so more is asked of what is in such a thing.
bool looksLikeGround(const World& world, ObjectId id, bool is_in_box) {
  const MeshInstance ground = world.instance(id);
  const double slack = gapOf(world, ground);
  const double height =
      -(ground.lowest(world.up(), slack) + ground.lowest(-world.up(), slack)) / ground.size();
  const std::size_t carried = countTouchers(world, id, ground.size() * (1 + kSameSceneSize)).count;
  if (countPropsOver(world, id, is_in_box ? kLandSizes : kWideLandSizes) > 0 &&
      (height < 0.1 || Relief(ground, world.up()).is_uneven))
    return true;
  if (is_in_box) return carried >= 8 || (carried > 0 && height < 0.1);
  return carried >= 3 || (carried > 0 && height < 0.35) || height < 0.02;
}

bool isBackdrop(const World& world, ObjectId id, ObjectId ground_id, bool is_fixed, bool ground_is_fixed) {
  const Vec3 up = world.up();
  const MeshInstance dome = world.instance(id);
  const MeshInstance ground = world.instance(ground_id);
  const bool is_larger = dome.size() > ground.size();
  const double least_size = std::min(dome.size(), ground.size());
  const Vec3 point = is_larger ? ground.centre() + up * (ground.size() / 100) : dome.centre();
  if (!intersect(dome.bounds(), {point, point}) || !world.hasTriangles(id) || !world.hasTriangles(ground_id))
    return false;

  // It is overhead and on every side, and well away. One that is smaller than the ground must face inward,
  // or any boulder would do.
  const Vec3 x = perpendicular(up);
  const Vec3 y = cross(up, x);
  for (const Vec3 way : {up, x, -x, y, -y}) {
    const std::optional<TriangleHit> hit = castRay(dome, {point, offPole(normalized(way + up * 0.1))});
    if (!hit || hit->time < least_size / 8 || (!is_larger && dot(dome.normal(hit->triangle), way) > 0))
      return false;
  }
  // The bottom of a ball is level too, so the floor is tried to one side.
  const std::optional<TriangleHit> floor = castRay(dome, {point, x * 0.5 - up});
  const bool is_box = floor && std::abs(dot(dome.normal(floor->triangle), up)) > 0.999;
  if (is_box && (is_fixed || !is_larger)) return false;

  const Touchers touchers = countTouchers(world, id, is_box ? kInfinity : least_size * (1 - kSameSceneSize));
  if (touchers.count > (is_box ? 0 : touchers.sampled / 10)) return false;
  if (!is_larger) return touchers.sampled > 0;
  return ground_is_fixed || looksLikeGround(world, ground_id, is_box);
}

}  // namespace

Scenery findScenery(const World& world, const std::optional<std::vector<ObjectId>>& fixed) {
  std::vector<ObjectId> all;
  std::vector<ObjectId> given = fixed.value_or(std::vector<ObjectId>{});
  for (const ObjectId id : world.ids()) {
    if (world.hasBounds(id)) all.push_back(id);
  }
  std::erase_if(given, [&](ObjectId id) { return !world.hasBounds(id); });
  std::sort(given.begin(), given.end());
  const std::vector<ObjectId> largest = largestOf(world, all);
  std::vector<ObjectId> grounds = fixed ? largestOf(world, given) : largest;

  Scenery scenery;
  for (const ObjectId id : largest) {
    const auto ground =
        std::find_if(grounds.begin(), grounds.end(), [&](ObjectId other) { return other != id; });
    if (ground == grounds.end() ||
        !isBackdrop(world, id, *ground, std::binary_search(given.begin(), given.end(), id),
                    fixed.has_value()))
      continue;
    scenery.backdrops.push_back(id);
    std::erase(grounds, id);
  }
  std::sort(scenery.backdrops.begin(), scenery.backdrops.end());
  if (!fixed) {
    std::erase_if(grounds, [&](ObjectId id) { return !world.hasTriangles(id); });
    guessGround(world, grounds, all.size(), scenery);
  }
  return scenery;
}

}  // namespace jostle
