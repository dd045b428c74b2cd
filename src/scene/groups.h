// Checks on the ids and groups that a caller passes. Each throws InputError, and names the element at fault.
#pragma once

#include <span>

#include "scene/scene_state.h"

namespace jostle {

/// Objects that move as one.
using Group = std::vector<ObjectId>;

/// Checks that every id is in the scene.
void checkIds(const SceneState& scene, std::span<const ObjectId> ids, std::string_view name);
/// Checks the ids, and returns them in the order given with repeats left out.
std::vector<ObjectId> checkedIds(const SceneState& scene, std::span<const ObjectId> ids,
                                 std::string_view name);
/// Checks the ids, and returns a group of one for each distinct id.
std::vector<Group> checkedSingles(const SceneState& scene, std::span<const ObjectId> ids);
/// Checks that every id is in the scene and in only one group, and returns the groups with repeats left out.
std::vector<Group> checkedGroups(const SceneState& scene, std::span<const Group> groups);

/// Appends those of `more` that the group does not have yet.
void appendNew(Group& group, std::span<const ObjectId> more);

/// Returns the members of the groups whose indices are `chosen`.
std::vector<ObjectId> idsOf(std::span<const Group> groups, std::span<const std::size_t> chosen);

}  // namespace jostle
