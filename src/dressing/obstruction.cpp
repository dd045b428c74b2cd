#include "dressing/obstruction.h"

#include <map>

#include "contact/depenetration.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "dressing/footing.h"

namespace jostle {
namespace {

/// Returns a shift of a few gaps that parts two objects which only touch. Shifts across the way come first,
/// since a brick that is flush with the one beside it is free to pass that one.
std::optional<Vec3> shiftOffContact(const World& world, const MeshInstance& mover,
                                    const MeshInstance& obstacle, Vec3 direction, double gap) {
  if (!isNear(mover, obstacle, kFlushStartGaps * gap)) return Vec3{};
  for (const Vec3 axis : mover.matrix.linear.column) {
    const Vec3 aside = normalized(across(axis, direction)) * gap;
    for (const Vec3 shift : {aside, -aside}) {
      if (!isNear(shifted(mover, shift), obstacle, kClearGaps * gap)) return shift;
    }
  }
  return shiftApart(world, mover, obstacle, kReachGaps * gap);
}

std::optional<Obstruction> findObstruction(const World& world, const MeshInstance& mover, ObjectId id,
                                           const StraightWay& way) {
  const MeshInstance obstacle = world.instance(id);
  const Vec3 travel = way.direction * way.reach;
  const double gap = gapOf(world, mover);
  const double least_gap = std::min(gap, gapOf(world, obstacle));

  // A cast that starts in contact is never blocked, so it starts from the nearest pose that is clear.
  std::optional<Vec3> shift = shiftOffContact(world, mover, obstacle, way.direction, least_gap);
  const bool is_wedged = !shift;
  if (is_wedged) {
    if (overlap(world, mover, obstacle)) {
      shift = shiftApart(world, mover, obstacle, kInfinity);
    } else if (!overlap(world, shifted(mover, travel), obstacle)) {
      return {};  // it slides, as a peg does in its hole
    }
    if (!shift) return Obstruction{id, 0, true, mover.centre(), -way.direction};
  }
  const MeshInstance start = shifted(mover, *shift);
  double limit = 1;
  const auto hit = castShape(sliding(start, travel), obstacle, {gap, kStopGaps * least_gap}, limit);
  if (!hit) return {};
  const auto& [time, halt, closest] = hit->impact;
  const Vec3 point = blend(start.triangle(hit->pair.mover), closest.weights) + travel * time;
  return Obstruction{id, std::max(limit, 0.0) * way.reach, is_wedged, point, closest.normal};
}

}  // namespace

std::vector<Obstruction> findObstructions(const World& world, const Group& group, const StraightWay& way,
                                          const std::function<bool(ObjectId)>& wanted) {
  std::map<ObjectId, Obstruction> first;
  for (const MeshInstance& part : instancesOf(world, group)) {
    const MeshInstance mover = shifted(part, way.offset);
    const Aabb swept = merged(mover.bounds(), shifted(mover, way.direction * way.reach).bounds());
    for (const ObjectId id : world.objectsIn(grown(swept, gapOf(world, mover)))) {
      if (!wanted(id) || std::find(group.begin(), group.end(), id) != group.end()) continue;
      const std::optional<Obstruction> met = findObstruction(world, mover, id, way);
      if (met && (!first.contains(id) || met->room < first[id].room)) first[id] = *met;
    }
  }
  std::vector<Obstruction> found;
  found.reserve(first.size());
  for (const auto& [id, met] : first) found.push_back(met);
  return found;
}

std::optional<Vec3> shiftApart(const World& world, const MeshInstance& mover, const MeshInstance& obstacle,
                               double reach) {
  // The search goes by the way that the obstacle's surface faces, which tells most if it is the larger.
  const bool moves_small = mover.size() <= obstacle.size();
  const MeshInstance& small = moves_small ? mover : obstacle;
  const auto shift =
      depenetrate(small, moves_small ? obstacle : mover, gapOf(world, small), world.up(), reach);
  if (!shift || length(*shift) > reach) return {};
  return moves_small ? *shift : -*shift;
}

}  // namespace jostle
