// Starts that touch or are sunk: what small change would make the mover clear of one obstacle?
//
// The gesture then collides with that obstacle as if so changed, so the mover slides, lifts out and goes
// no deeper. Ignoring the crossing triangles instead sinks or jams it; ignoring the object drops it through.
#pragma once

#include <optional>

#include "collision/shape_cast.h"

namespace jostle {

/// The least offset that leaves `mover` resting `gap` clear of `obstacle`, preferring the side that the
/// crossed surface faces. Nothing if there is none within `reach`.
std::optional<Vec3> depenetrate(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                                double reach);

/// From an `offset` at which the mover is clear, slides it along the obstacle to the least offset nearby.
Vec3 slideBack(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 offset, double gap);

/// True if the mover keeps clear of the obstacle, and is on the same side of it as when moved by `offset`.
/// One that crosses nothing could still be wholly under the floor.
bool hasComeOut(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 offset, double gap);

/// True if the two touch all over but hardly cross, as a drawer does its cabinet.
bool isExactFit(const MeshInstance& mover, const MeshInstance& obstacle, double gap);

/// For a mover that is too large for its place, such as a pillar through both floor and ceiling of one
/// mesh: the mildest shrinking, in its own space, that clears it. Nothing if a fifth is not enough.
std::optional<Affine> findShrinking(const MeshInstance& mover, const MeshInstance& obstacle, double gap);

/// True if the two are the same surface in the same place, however their triangles are ordered.
bool areTwins(const MeshInstance& a, const MeshInstance& b, double gap);

}  // namespace jostle
