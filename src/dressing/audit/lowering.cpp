#include "dressing/audit/lowering.h"

#include "contact/gap.h"
#include "dressing/footing.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// A prop that touches only the side of something this many times its size hangs on it, as a cabinet does.
constexpr double kLeastHangerSizes = 1.5;

/// A floater was meant to hang if it is within this share of its size of a wall or ceiling, and its drop is
/// both this many times that gap and this share of its size.
constexpr double kMostHangingGap = 0.02;
constexpr double kLeastHangingDropGaps = 10;
constexpr double kLeastHangingDrop = 0.05;
/// A prop's back is what lies within this share of its size of its hindmost point.
constexpr double kBackDepth = 0.005;
/// A flat back spans this share of the prop each way. A lamp meets its ceiling with less.
constexpr double kLeastBackOnWall = 0.6;
constexpr double kLeastBackOnCeiling = 0.15;

/// Returns true if the prop would lie flat on a wall or ceiling that has this unit normal.
bool hasFlatBack(const MeshInstance& prop, Vec3 normal, Vec3 up, double gap) {
  const bool is_ceiling = dot(normal, up) < -0.9;
  const double depth = prop.lowest(normal, gap) + kBackDepth * prop.size();
  const Vec3 x = is_ceiling ? perpendicular(normal) : normalized(cross(normal, up));
  const auto spans = [&](Vec3 axis) {
    double low = kInfinity;
    double high = -kInfinity;
    for (std::uint32_t k = 0; k < prop.mesh->tree().size(); ++k) {
      for (const Vec3 corner : prop.triangle(k)) {
        if (dot(corner, normal) > depth) continue;
        low = std::min(low, dot(corner, axis));
        high = std::max(high, dot(corner, axis));
      }
    }
    return high - low > (is_ceiling ? kLeastBackOnCeiling : kLeastBackOnWall) * widthAlong(prop, axis);
  };
  return spans(x) && spans(cross(normal, x));
}

/// Returns rays from within a prop, both ways along each axis of a frame. There are several side by side,
/// since one may meet a groove or a window.
std::vector<Ray> feelersOf(const MeshInstance& prop, const Affine& frame) {
  std::array<Vec3, 3> steps;
  for (std::size_t k = 0; k < 3; ++k) {
    const Vec3 axis = normalized(frame.linear.column[k]);
    steps[k] = axis * (widthAlong(prop, axis) / 3);
  }
  std::vector<Ray> rays;
  for (std::size_t k = 0; k < 3; ++k) {
    const Vec3 axis = normalized(frame.linear.column[k]);
    const Vec3 aside = steps[(k + 1) % 3] + steps[(k + 2) % 3];
    for (const Vec3 from : {prop.centre(), prop.centre() + aside, prop.centre() - aside})
      rays.insert(rays.end(), {Ray{from, axis, prop.size()}, Ray{from, -axis, prop.size()}});
  }
  return rays;
}

/// Closes the gap between an island and the wall or ceiling that its largest prop was meant to hang on.
/// Returns false, with nothing moved, if there is none.
bool hangUp(Workshop& shop, const std::vector<PropId>& island) {
  const AuditedSet& set = shop.set;
  const World& world = set.world();
  if (island.empty() || !shop.mayAllMove(island)) return false;
  const PropId prop = *std::max_element(island.begin(), island.end(),
                                        [&](PropId a, PropId b) { return set.size(a) < set.size(b); });
  const double size = set.size(prop);
  const std::vector<ObjectId> parts = set.partsOf(prop);
  const std::vector<ObjectId> ignore = sortedUnion(set.partsOf(island), set.backdrops());
  const JointShape shape(world, parts);
  const MeshInstance& mover = shape.instance();
  for (const Ray& ray : feelersOf(mover, world.instance(parts[0]).matrix)) {
    const std::optional<WorldHit> wall = castRay(world, ray, ignore);
    if (!wall || dot(wall->normal, world.up()) > 0.2) continue;
    const PropId holder = set.propOf(wall->object);
    const double gap =
        mover.lowest(wall->normal, shape.gap() / 4) - dot(ray.origin + ray.travel * wall->time, wall->normal);
    if (gap < shape.gap() || gap > kMostHangingGap * size ||
        (!set.isFixed(holder) && set.size(holder) < kLeastHangerSizes * size) ||
        !hasFlatBack(mover, wall->normal, world.up(), shape.gap()) || !shop.joins.islandOf(holder).empty())
      continue;
    const std::optional<Fall> fall = shop.fallOf(island);
    if (fall && length(fall->by) < std::max(kLeastHangingDropGaps * gap, kLeastHangingDrop * size)) continue;
    Trial trial(shop);
    trial.shift(island, wall->normal * (shape.gap() - gap));
    if (!trial.hasCleared(prop) || !shop.joins.islandOf(prop).empty()) continue;
    trial.keep();
    return true;
  }
  return false;
}

/// Two floaters that touched side by side land when the lower one does. This lets the other go on down.
void dropIfClinging(Workshop& shop, PropId prop) {
  const AuditedSet& set = shop.set;
  safepoint();
  if (shop.standsOnAnyBut(prop, {})) return;
  const std::vector<PropId> riders = shop.withRiders(prop, shop.clashesOf({&prop, 1}));
  const std::vector<PropId> holders = shop.touching(riders);
  if (holders.size() != 1 || set.size(holders[0]) > kLeastHangerSizes * set.size(prop)) return;
  const std::optional<Fall> fall = shop.fallOf(riders);
  if (!fall || length(fall->by) <= set.reachOf(set.partsOf(prop)[0])) return;
  Trial trial(shop);
  trial.shift(riders, fall->by);
  if (trial.hasCleared(prop) && trial.stranded().empty()) trial.keep();
}

}  // namespace

Unmended setDown(Workshop& shop, Trial& trial, PropId prop, std::span<const PropId> riders) {
  const World& world = shop.set.world();
  const double least_fall = kTinyGaps * gapOf(world, world.instance(shop.set.partsOf(prop)[0]));
  for (;;) {
    std::vector<PropId> island = shop.joins.islandOf(prop);
    if (island.empty()) return {};
    const bool is_free = shop.mayAllMove(island);
    if (!is_free) island.clear();
    appendNew(island, riders);
    const std::optional<Fall> fall = shop.fallOf(island);
    if (!fall) return Reason::kNothingBeneath;
    if (length(fall->by) < least_fall) return is_free ? Reason::kShutIn : Reason::kOnLocked;
    trial.shift(island, fall->by);
  }
}

Unmended bringDown(Workshop& shop, PropId prop, const std::vector<Clash>& clashes) {
  if (hangUp(shop, shop.joins.islandOf(prop)) && shop.joins.islandOf(prop).empty()) return {};
  Trial trial(shop);
  trial.enlist({&prop, 1}, &clashes);
  if (const Unmended reason = setDown(shop, trial, prop, shop.withRiders(prop, clashes))) return reason;
  if (!trial.hasCleared(prop)) return Reason::kShutIn;
  trial.keep();
  const std::vector<PropId> fallen = trial.enlisted();
  if (fallen.size() > 1) {
    for (const PropId one : fallen) dropIfClinging(shop, one);
  }
  return {};
}

}  // namespace jostle
