#include "dressing/strewing/dab.h"

#include <set>

#include "base/random.h"
#include "contact/load.h"
#include "dressing/footing.h"
#include "dressing/settle.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// Returns what a caller's function says of an object, with the object itself included.
Group askPropOf(const Transaction& transaction, const PropOf& prop_of, ObjectId id, std::string_view name) {
  Group prop = prop_of ? prop_of(id) : Group{id};
  if (prop.empty()) return prop;
  prop.push_back(id);
  prop = checkedIds(transaction.scene(), prop, name);
  std::sort(prop.begin(), prop.end());
  return prop;
}

}  // namespace

std::vector<Group> distinctProps(std::span<const ObjectId> ids, const PropOf& ask) {
  std::vector<Group> props;
  std::set<ObjectId> seen;
  for (const ObjectId id : ids) {
    safepoint();
    if (seen.contains(id)) continue;
    Group prop = ask(id);
    std::erase_if(prop, [&](ObjectId member) { return !seen.insert(member).second; });
    if (!prop.empty()) props.push_back(std::move(prop));
  }
  return props;
}

Group ownPropOf(const Transaction& transaction, const Dab& dab, ObjectId id) {
  if (!dab.own && transaction.world().instance(id).size() >= 2 * dab.radius) return {};
  return askPropOf(transaction, dab.own, id, "what own returns");
}

double distanceToProp(const World& world, const Dab& dab, std::span<const MeshInstance> parts) {
  Aabb box;
  for (const MeshInstance& part : parts) box = merged(box, part.bounds());
  if (box.empty()) return kInfinity;
  const Vec3 away = box.centre() - dab.centre;
  const double half_height = dot(box.extent(), abs(world.up())) / 2;
  return length(away - world.up() * std::clamp(dot(away, world.up()), 0.0, half_height));
}

std::vector<Group> propsUnder(const Transaction& transaction, const Dab& dab) {
  dabControls().check(dab);
  settleControls().check(dab.settle);
  const World& world = transaction.world();
  std::vector<ObjectId> near;
  world.broadPhase().overlapping(grown({dab.centre, dab.centre}, dab.radius),
                                 [&](ObjectId id) { near.push_back(id); });
  std::vector<Group> props =
      distinctProps(near, [&](ObjectId id) { return ownPropOf(transaction, dab, id); });
  std::erase_if(props, [&](const Group& prop) {
    return distanceToProp(world, dab, instancesOf(world, prop)) > dab.radius ||
           !Random(dab.seed, static_cast<std::uint64_t>(prop[0])).chance(dab.strength);
  });
  return props;
}

std::vector<Group> loadOn(const Transaction& transaction, const Dab& dab, std::span<const ObjectId> ids) {
  return distinctProps(findLoad(transaction.world(), ids, {}, dab.loose), [&](ObjectId id) {
    return askPropOf(transaction, dab.loose, id, "what loose returns");
  });
}

std::vector<ObjectId> settleLoad(Transaction& transaction, const Dab& dab, std::span<const Group> load,
                                 const Progress& progress) {
  std::vector<ObjectId> moved = idsOf(load, settleWithin(transaction, load, dab.settle, progress));
  std::erase_if(moved, [&](ObjectId id) {
    return transaction.world().instance(id).matrix == transaction.original(id);
  });
  std::sort(moved.begin(), moved.end());
  return moved;
}

}  // namespace jostle
