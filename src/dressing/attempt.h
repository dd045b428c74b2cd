// The promise that dropping, separating and settling share: a group that is left has not moved at all.
#pragma once

#include "jostle/reasons.h"
#include "scene/transaction.h"

namespace jostle {

/// Moves the groups as well as it can, and returns the reasons for those that it failed with, wherever it has
/// left them.
using Attempt = std::function<Reasons<std::size_t>(std::span<const Group>, const Progress&)>;

/// Makes the attempt, and puts each group that failed back exactly where it was. If any had moved, the
/// attempt is made again with those as obstacles. Returns the indices of the other groups, in ascending
/// order.
std::vector<std::size_t> moveOrLeave(Transaction& transaction, std::span<const Group> groups,
                                     const Attempt& attempt, const Progress& progress,
                                     Reasons<std::size_t>* reasons);

/// Makes an attempt on the `chosen` groups alone. It returns the reasons by the indices of all the groups.
Reasons<std::size_t> attemptOn(std::span<const Group> groups, std::span<const std::size_t> chosen,
                               const Attempt& attempt, const Progress& progress);

/// Returns true if a group has a reason, and so is not in a call's result.
bool isLeft(const Reasons<std::size_t>& reasons, std::size_t group);

/// Gives each object the reason of its group, unless `by_id` is null.
void tellById(std::span<const Group> groups, const Reasons<std::size_t>& reasons, Reasons<ObjectId>* by_id);

/// Returns the indices of the groups that it has dealt with, and writes why it left the others.
using GroupsCall = std::function<std::vector<std::size_t>(std::span<const Group>, Reasons<std::size_t>*)>;

/// Makes a call on groups, commits it, and gives its result and its reasons by id.
std::vector<ObjectId> commitById(Transaction& transaction, std::vector<Group> groups, const GroupsCall& call,
                                 const Progress& progress, Reasons<ObjectId>* reasons);

/// Returns the objects that the group overlaps, is in the solid of, or has in its own solid.
std::vector<ObjectId> findClashes(const World& world, const Group& group);

/// Returns a listener for one round of work that may take any number of them. The first has most of the
/// whole.
Progress roundOf(const Progress& progress, int round);

}  // namespace jostle
