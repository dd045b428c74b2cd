// Ways to one chosen side of a closed surface. Depenetration alone would stop on whichever side is nearer.
#pragma once

#include <optional>
#include <vector>

#include "collision/time_of_impact.h"
#include "geometry/mesh_instance.h"

namespace jostle {

/// Returns how far along a unit direction the mover first rests clear of the obstacle, if that is within
/// about `reach`.
std::optional<double> exactExit(const MeshInstance& mover, const MeshInstance& obstacle, Vec3 direction,
                                Gaps gaps, double reach);

enum class Side { kInFront, kBehind };

/// Returns the least shift along a unit direction that leaves the mover `gap` clear of `outer`, on that side
/// of its faces.
std::optional<Vec3> wayAlongTo(Side side, const MeshInstance& mover, const MeshInstance& outer,
                               Vec3 direction, double gap, Vec3 up);

/// Returns unit directions in which a buried mover might leave a solid: the nearest first, but those that
/// lead down last.
std::vector<Vec3> directionsOutOf(const MeshInstance& mover, const MeshInstance& solid, Vec3 up);

/// Returns the shortest way out of a solid, for a mover that is wholly or mostly in it. It does not lead down
/// if any other way will do.
std::optional<Vec3> wayOutOfSolid(const MeshInstance& mover, const MeshInstance& solid, double gap, Vec3 up);

/// Returns the shortest way back into a room that faces outward, for a mover that crosses its walls.
std::optional<Vec3> wayIntoRoom(const MeshInstance& mover, const MeshInstance& room, double gap, Vec3 up);

}  // namespace jostle
