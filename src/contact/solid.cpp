// A closed surface that faces outward may be a boulder, or a room that was made from a box. What is beneath
// the instance tells them apart: a room has a level floor, or holds a floor of its own, while a solid stands
// on ground that reaches beyond it.
#include "contact/solid.h"

#include "contact/enclosure.h"
#include "contact/gap.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// A floor is level if the cosine between its normal and up is above this.
constexpr double kLevelFloor = 0.999;

bool isRoom(const World& world, ObjectId id, const MeshInstance& inner, std::span<const ObjectId> ignore) {
  const MeshInstance outer = world.instance(id);
  const Ray down{inner.centre(), -world.up()};
  const std::optional<TriangleHit> floor = castRay(outer, down);
  std::vector<ObjectId> others(ignore.begin(), ignore.end());
  others.insert(std::lower_bound(others.begin(), others.end(), id), id);
  const double reach = floor ? floor->time + kTouchGaps * gapOf(world, outer) : kInfinity;
  if (const auto ground = castRay(world, {down.origin, down.travel, reach}, others))
    return world.instance(ground->object).size() < outer.size() && (!floor || ground->time < floor->time);
  return floor && std::abs(dot(outer.normal(floor->triangle), world.up())) > kLevelFloor;
}

}  // namespace

std::optional<ObjectId> findSolidAround(const World& world, const MeshInstance& instance,
                                        std::span<const ObjectId> ignore) {
  for (const ObjectId id : world.objectsIn({instance.centre(), instance.centre()})) {
    const MeshInstance outer = world.instance(id);
    if (outer.size() <= instance.size() || std::binary_search(ignore.begin(), ignore.end(), id)) continue;
    if (!encloses(outer, instance, world.up(), Underside::kMayBeOpen)) continue;
    if (isInside(instance, outer) || !isRoom(world, id, instance, ignore)) return id;
  }
  return {};
}

}  // namespace jostle
