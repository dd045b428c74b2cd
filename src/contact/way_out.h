// The way out of one obstacle, for a mover that is really sunk in it.
#pragma once

#include "collision/shape_cast.h"

namespace jostle {

/// Returns the shortest shift that leaves the mover `gap` clear, preferring the side that the surface faces.
/// With `is_solid`, no way ends with the obstacle inside the mover.
std::optional<Vec3> findWayOut(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                               bool is_solid = false);

}  // namespace jostle
