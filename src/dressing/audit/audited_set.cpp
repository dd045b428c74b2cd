#include "dressing/audit/audited_set.h"

#include "base/check.h"
#include "base/safepoint.h"
#include "contact/bearing.h"
#include "contact/gap.h"
#include "dressing/audit/backdrop.h"
#include "dressing/footing.h"
#include "jostle/placing_controls.h"

namespace jostle {
namespace {

/// Checks the ids, and returns those that are still in the scene.
std::vector<ObjectId> remaining(const SceneState& scene, std::span<const ObjectId> ids,
                                std::string_view name) {
  std::vector<ObjectId> kept;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    checkIdWasGiven(scene, ids[k], name, k);
    if (scene.world.contains(ids[k])) kept.push_back(ids[k]);
  }
  return kept;
}

}  // namespace

void checkIdWasGiven(const SceneState& scene, ObjectId id, std::string_view list, std::size_t index) {
  if (id < 0 || id >= scene.world.idLimit()) scene.checkId(id, element(list, index));
}

void checkFault(Fault kind, std::string_view list, std::size_t index) {
  if (kind < Fault::kFloating || kind > Fault::kInside)
    refuse("the kind of ", element(list, index), " is ", static_cast<int>(kind),
           ", which is no kind of fault");
}

AuditedSet::AuditedSet(const SceneState& scene, const AuditOptions& options)
    : world_(scene.world),
      tolerance_(options.tolerance),
      bed_(options.bed),
      props_(world_.slotCount()),
      roles_(world_.slotCount()) {
  auditControls().check(options);
  for (std::size_t slot = 0; slot < props_.size(); ++slot) props_[slot] = world_.idAt(slot);
  std::vector<Group> groups;
  groups.reserve(options.groups.size());
  for (std::size_t k = 0; k < options.groups.size(); ++k)
    groups.push_back(remaining(scene, options.groups[k], element("groups", k)));
  for (Group& group : checkedGroups(scene, groups)) {
    safepoint();
    if (group.size() < 2) continue;
    const PropId prop = group[0];
    std::vector<MeshInstance> parts;
    for (const ObjectId id : group) {
      props_[world_.slotOf(id)] = prop;
      if (world_.hasBounds(id)) parts.push_back(world_.instance(id));
    }
    roleOf(prop).is_group = true;
    group_sizes_[prop] = wholeSizeOf(parts);
    groups_[prop] = std::move(group);
  }

  for (const ObjectId id : remaining(scene, options.locked, "locked")) roleOf(propOf(id)).is_locked = true;
  for (std::size_t k = 0; k < options.meant.size(); ++k) {
    const auto [id, kind] = options.meant[k];
    checkIdWasGiven(scene, id, "meant", k);
    checkFault(kind, "meant", k);
    if (world_.hasSlot(id)) roleOf(propOf(id)).is_meant[static_cast<std::size_t>(kind)] = true;
  }
  if (options.fixed) {
    for (const ObjectId id : remaining(scene, *options.fixed, "fixed")) roleOf(propOf(id)).is_fixed = true;
  }
  Scenery scenery = findScenery(world_, options.fixed);
  for (const ObjectId id : scenery.grounds) roleOf(propOf(id)).is_fixed = true;
  for (const ObjectId id : scenery.waters) roleOf(id).is_water = true;
  for (const ObjectId id : scenery.like_ground) roleOf(propOf(id)).is_like_ground = true;
  backdrops_ = std::move(scenery.backdrops);
  for (const ObjectId id : backdrops_) roleOf(id).is_backdrop = roleOf(propOf(id)).is_fixed = true;
}

std::span<const ObjectId> AuditedSet::members(PropId prop) const {
  JOSTLE_ASSERT(propOf(prop) == prop);
  if (!world_.hasSlot(prop)) return {};
  return roleOf(prop).is_group ? std::span(groups_.at(prop)) : std::span(&props_[world_.slotOf(prop)], 1);
}

std::vector<ObjectId> AuditedSet::partsOf(std::span<const PropId> props) const {
  std::vector<ObjectId> parts;
  for (const PropId prop : props) {
    for (const ObjectId id : members(prop)) {
      if (world_.hasTriangles(id)) parts.push_back(id);
    }
  }
  return parts;
}

double AuditedSet::size(PropId prop) const {
  if (roleOf(prop).is_group) return group_sizes_.at(prop);
  return world_.hasBounds(prop) ? world_.instance(prop).size() : 0;
}

bool AuditedSet::areCompared(ObjectId a, ObjectId b) const {
  return propOf(a) != propOf(b) && !(isFixed(propOf(a)) && isFixed(propOf(b))) && !roleOf(a).is_backdrop &&
         !roleOf(b).is_backdrop;
}

bool AuditedSet::areIdentical(PropId a, PropId b) const {
  if (roleOf(a).is_group || roleOf(b).is_group || !world_.hasBounds(a) || !world_.hasBounds(b)) return false;
  const MeshInstance first = world_.instance(a);
  const MeshInstance second = world_.instance(b);
  return first.matrix == second.matrix && areCompared(a, b) && first.mesh->equals(*second.mesh);
}

double AuditedSet::touchDistance(ObjectId held, ObjectId holder) const {
  // A larger prop may have been moved up to this one, and have stopped at its own gap.
  const MeshInstance instance = world_.instance(held);
  const double theirs = isFixed(propOf(holder)) ? 0 : kTouchGaps * gapOf(world_, world_.instance(holder));
  return std::max({tolerance_, kTouchGaps * gapOf(world_, instance, size(propOf(held))),
                   std::min(theirs, Bearing::reachOf(world_, instance))});
}

double AuditedSet::reachOf(const MeshInstance& instance) const {
  return std::max(tolerance_, Bearing::reachOf(world_, instance));
}

double AuditedSet::reachOf(ObjectId id) const {
  const MeshInstance instance = world_.instance(id);
  return std::max(reachOf(instance), kTouchGaps * gapOf(world_, instance, size(propOf(id))));
}

void AuditedSet::forEachNeighbour(PropId prop, const std::function<void(ObjectId, ObjectId)>& visit) const {
  for (const ObjectId part : partsOf(prop)) {
    const MeshInstance instance = world_.instance(part);
    world_.broadPhase().overlapping(grown(instance.bounds(), reachOf(part)), [&](ObjectId other) {
      if (areCompared(part, other) && world_.hasTriangles(other)) visit(part, other);
    });
  }
}

}  // namespace jostle
