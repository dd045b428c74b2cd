// The overlap test: does one object reach into another? Resting on it, or fitting it exactly, does not count.
#pragma once

#include <span>

#include "scene/world.h"

namespace jostle {

/// Returns true if one reaches into the other by more than the smaller one's gap, and by more than `allowed`.
/// Both must have triangles.
bool overlap(const World& world, const MeshInstance& a, const MeshInstance& b, double allowed = 0);

/// Returns the objects outside the group that it overlaps, in ascending order.
std::vector<ObjectId> overlappedBy(const World& world, std::span<const ObjectId> group);

/// Returns the objects in the order given, but only the first of those that are equal meshes under one
/// matrix. Whatever is true of its shape is true of its copies.
std::vector<ObjectId> withoutCopies(const World& world, std::span<const ObjectId> ids);

/// Returns true if the two are the same surface in the same place, however their triangles are ordered.
/// It looks at up to `most_samples` triangles of each.
bool areTwins(const MeshInstance& a, const MeshInstance& b, double gap, std::size_t most_samples = 64);

}  // namespace jostle
