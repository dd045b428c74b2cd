// The way out of one obstacle, for a mover that is really sunk in it.
#pragma once

#include "collision/shape_cast.h"

namespace jostle {

/// Returns the shortest shift that leaves the mover `gap` clear, preferring the side that the surface faces.
/// If the obstacle is one of `cover_count` pieces of ground cover, no way ends with it inside the mover.
std::optional<Vec3> findWayOut(const MeshInstance& mover, const MeshInstance& obstacle, double gap, Vec3 up,
                               std::size_t cover_count = 0);

/// Returns the same for a caller that has thousands to find. It looks less hard for a narrow pocket, and no
/// way ends with the obstacle inside the mover.
std::optional<Vec3> findWayOutQuickly(const MeshInstance& mover, const MeshInstance& obstacle, double gap,
                                      Vec3 up);

}  // namespace jostle
