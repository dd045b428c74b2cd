// What the dabs of a brush share: which props they act on, and what then falls.
#pragma once

#include "jostle/strewing.h"
#include "scene/transaction.h"

namespace jostle {

/// Returns the ascending ids of the brush's own prop that an object belongs to, or none if it is not the
/// brush's.
Group ownPropOf(const Transaction& transaction, const Dab& dab, ObjectId id);

/// Returns the middle of a prop's box.
Vec3 middleOfProp(const World& world, const Group& prop);

/// Checks the dab, and returns the props that it acts on.
std::vector<Group> propsUnder(const Transaction& transaction, const Dab& dab);

/// Returns the loose props that would fall without these objects.
std::vector<Group> loadOn(const Transaction& transaction, const Dab& dab, std::span<const ObjectId> ids);

/// Settles a load, and returns the ids of those of its objects that moved.
std::vector<ObjectId> settleLoad(Transaction& transaction, const Dab& dab, std::span<const Group> load,
                                 const Progress& progress);

}  // namespace jostle
