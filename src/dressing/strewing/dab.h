// What the dabs of a brush share: which props they act on, and what then falls.
#pragma once

#include "jostle/strewing.h"
#include "scene/transaction.h"

namespace jostle {

/// Returns the props that `ask` says these objects belong to, each once.
std::vector<Group> distinctProps(std::span<const ObjectId> ids, const PropOf& ask);

/// Returns the ascending ids of the brush's own prop that an object belongs to, or none if it is not the
/// brush's.
Group ownPropOf(const Transaction& transaction, const Dab& dab, ObjectId id);

/// Returns how far the dab's centre is from the upright line between a prop's middle and the bottom of its
/// box. So a tree is under a brush that is at its foot.
double distanceToProp(const World& world, const Dab& dab, std::span<const MeshInstance> parts);

/// Checks the dab, and returns the props that it acts on.
std::vector<Group> propsUnder(const Transaction& transaction, const Dab& dab);

/// Returns the loose props that would fall without these objects.
std::vector<Group> loadOn(const Transaction& transaction, const Dab& dab, std::span<const ObjectId> ids);

/// Settles a load, and returns the ids of those of its objects that moved.
std::vector<ObjectId> settleLoad(Transaction& transaction, const Dab& dab, std::span<const Group> load,
                                 const Progress& progress);

}  // namespace jostle
