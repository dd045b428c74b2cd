// The distance from a fish's spine to a mesh, and whether a point is inside one.
#pragma once

#include "geometry/mesh_instance.h"
#include "school/state/moving_capsule.h"

namespace jostle::school {

struct MeshDistance {
  double least = kInfinity;  ///< No triangle is nearer than this.
  double found = kInfinity;  ///< Some triangle is this near.
  Vec3 away;                 ///< The unit direction from that triangle to the spine.
};

/// Measures no more closely than it must: beyond `radius`, `least` reaches at least the share `accuracy` of
/// the way to `found`. It stops as soon as it finds a triangle within `radius`. The matrix may be flat.
MeshDistance distanceToMesh(const MeshInstance& instance, const Spine& spine, double radius, double accuracy);

/// Returns 1 if the faces of a mesh are mostly wound to face outward, and -1 if inward.
double windingOf(const MeshData& mesh);

/// Returns whether a point is inside a solid or an open hull, whose faces have this `winding`. The water in a
/// ring, between two hulls or in a tank with thick walls is outside.
bool isWithinHull(const MeshInstance& instance, double winding, Vec3 point);

}  // namespace jostle::school
