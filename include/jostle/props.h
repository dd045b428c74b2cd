// A host's props: hierarchies of shapes under one transform, whose channels may be locked.
//
// The calls that move props extend those of dressing.h, and are transactions like them: one that fails or is
// cancelled changes nothing. Each makes several calls on the scene, so no other thread may edit it meanwhile.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "jostle/drag.h"
#include "jostle/dressing.h"

namespace jostle {

/// Returns the triangles of the objects as one mesh, in the space whose world matrix is `frame`. Objects that
/// are mirrored in that space are rewound, so that their triangles still face outward.
Mesh merge(const Scene& scene, std::span<const ObjectId> ids, const Matrix4& frame = kIdentity,
           const Progress& progress = {});

/// Objects that move as one, and the locked channels of the transform that places them.
struct LockedGroup {
  std::vector<ObjectId> ids;
  Locks locks{};
};

/// Says whether the host can store the pose that the group with this index now has in the scene. It serves
/// for what Locks cannot express, such as a limit on a channel. It may read the scene, but not change it.
using CanStore = std::function<bool(std::size_t)>;

/// Indices of groups, ascending.
struct GroupsResult {
  /// The groups that landed or, for separateWithLocks(), that are now clear.
  std::vector<std::size_t> done;
  /// The groups that are locked, have no triangles, have nothing beneath them or could not be freed.
  std::vector<std::size_t> left;
  /// Why each of those was left, and which of the groups that are done ran out of steps.
  Reasons<std::size_t> reasons;
};

/// Settles each group as freely as its locks allow. One with a locked rotate or translate channel does not
/// tip. If sliding would change a locked channel it falls straight down, and if that would too it stays where
/// it is, as an obstacle to the rest. A pose that `can_store` refuses counts as a changed lock.
GroupsResult settleWithLocks(Scene& scene, std::span<const LockedGroup> groups,
                             const SettleOptions& options = {}, const CanStore& can_store = {},
                             const Progress& progress = {});

/// Settles what a finished drag has moved, so that nothing that it pushed off an edge stays in the air.
/// `groups` are the selection and all that it might have pushed. Only those that hold an id of `grabbed` or
/// of `pushed`, which is DragResult::pushed of the last event, fall and are listed in the result.
GroupsResult settleAfterDrag(Scene& scene, std::span<const LockedGroup> groups,
                             std::span<const ObjectId> grabbed, std::span<const ObjectId> pushed,
                             const SettleOptions& options = {}, const CanStore& can_store = {},
                             const Progress& progress = {});

/// Drops the groups. One whose fall would change a locked channel stays, as an obstacle to the rest.
GroupsResult dropWithLocks(Scene& scene, std::span<const LockedGroup> groups, const CanStore& can_store = {},
                           const Progress& progress = {}, double bed = 0);

/// Separates the groups. One whose shortest way clear would change a locked channel stays, as an obstacle to
/// the rest.
GroupsResult separateWithLocks(Scene& scene, std::span<const LockedGroup> groups,
                               const CanStore& can_store = {}, const Progress& progress = {});

}  // namespace jostle
