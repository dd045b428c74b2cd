// Depenetration: the least shift that makes a mover clear of an obstacle that it touches or is sunk in.
#pragma once

#include <optional>

#include "collision/shape_cast.h"

namespace jostle {

/// Returns the least offset that leaves `mover` resting `gap` clear of `obstacle`, preferring the side that
/// the crossed surface faces. Returns nothing if there is none within `reach`.
std::optional<Vec3> depenetrate(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                                double reach);

/// Slides the mover along the obstacle, from an `offset` at which it is clear to the least offset nearby.
Vec3 slideBack(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 offset, double gap);

}  // namespace jostle
