// A scene as an audit sees it: props, and the part that the options give to each.
#pragma once

#include "base/hash_tables.h"
#include "jostle/audit.h"
#include "scene/groups.h"

namespace jostle {

/// A prop is a group, or an object that is in none. It goes by its first id.
using PropId = ObjectId;

class AuditedSet {
 public:
  /// Checks the options. They may name objects that have been removed, since a repair removes twins.
  AuditedSet(const SceneState& scene, const AuditOptions& options);

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] double tolerance() const { return tolerance_; }
  /// Returns how deep a prop may be bedded.
  [[nodiscard]] double bedOf(PropId prop) const { return bed_ > 0 ? bed_ * size(prop) : 0; }
  /// Returns the sky domes, ascending. They take no part in an audit.
  [[nodiscard]] std::span<const ObjectId> backdrops() const { return backdrops_; }

  [[nodiscard]] PropId propOf(ObjectId id) const {
    return world_.hasSlot(id) ? props_[world_.slotOf(id)] : id;
  }
  [[nodiscard]] std::span<const ObjectId> members(PropId prop) const;
  /// Returns the members of these props that have triangles. This loads meshes on demand.
  [[nodiscard]] std::vector<ObjectId> partsOf(std::span<const PropId> props) const;
  [[nodiscard]] std::vector<ObjectId> partsOf(PropId prop) const { return partsOf({&prop, 1}); }
  [[nodiscard]] double size(PropId prop) const;

  [[nodiscard]] bool isFixed(PropId prop) const { return roleOf(prop).is_fixed; }
  [[nodiscard]] bool isLocked(PropId prop) const { return isFixed(prop) || roleOf(prop).is_locked; }
  /// A prop that looks like part of a guessed ground may not move either.
  [[nodiscard]] bool mayMove(PropId prop) const { return !isLocked(prop) && !roleOf(prop).is_like_ground; }
  /// Water holds up what touches it, and nothing clashes with it.
  [[nodiscard]] bool isWater(ObjectId id) const { return roleOf(id).is_water; }
  [[nodiscard]] bool isMeant(PropId prop, Fault kind) const {
    return roleOf(prop).is_meant[static_cast<std::size_t>(kind)];
  }
  /// Returns true if the prop needs nothing to hold it up.
  [[nodiscard]] bool isAnchor(PropId prop) const {
    return isFixed(prop) || isMeant(prop, Fault::kFloating) || isMeant(prop, Fault::kInside);
  }
  /// Returns true if two objects are of different props, and could make a fault or hold each other up.
  [[nodiscard]] bool areCompared(ObjectId a, ObjectId b) const;

  /// Returns true if two props are single objects with one mesh and one matrix.
  [[nodiscard]] bool areIdentical(PropId a, PropId b) const;
  /// Returns true if the first of two copies is the original: it is fixed, or else it is the earlier.
  [[nodiscard]] bool precedes(PropId a, PropId b) const {
    return std::pair(!isFixed(a), a) < std::pair(!isFixed(b), b);
  }

  /// Returns the distance within which `holder` holds `held`. It is never more than `reachOf(held)`.
  [[nodiscard]] double touchDistance(ObjectId held, ObjectId holder) const;
  [[nodiscard]] double reachOf(const MeshInstance& instance) const;
  /// A part of a group reaches further, since a prop rests by a share of its whole size.
  [[nodiscard]] double reachOf(ObjectId id) const;
  /// Calls `visit(part, other)` for each part of a prop and each object that may be within its reach.
  void forEachNeighbour(PropId prop, const std::function<void(ObjectId, ObjectId)>& visit) const;

 private:
  struct Role {
    bool is_fixed = false;
    bool is_locked = false;
    bool is_group = false;
    bool is_backdrop = false;
    bool is_water = false;
    bool is_like_ground = false;
    std::array<bool, 4> is_meant{};
  };

  [[nodiscard]] Role& roleOf(ObjectId id) { return roles_[world_.slotOf(id)]; }
  [[nodiscard]] const Role& roleOf(ObjectId id) const { return roles_[world_.slotOf(id)]; }

  const World& world_;
  double tolerance_;
  double bed_;
  std::vector<PropId> props_;  // by slot
  std::vector<Role> roles_;    // for each prop, except that a backdrop or water is an object
  HashMap<PropId, Group> groups_;
  HashMap<PropId, double> group_sizes_;
  std::vector<ObjectId> backdrops_;
};

/// Throws InputError unless the object is in the scene or once was.
void checkIdWasGiven(const SceneState& scene, ObjectId id, std::string_view list, std::size_t index);
/// Throws InputError unless the kind is one of those that Fault names.
void checkFault(Fault kind, std::string_view list, std::size_t index);

}  // namespace jostle
