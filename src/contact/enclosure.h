// Enclosure: is something wholly within another's surface, where no triangles cross to show it?
#pragma once

#include "geometry/mesh_instance.h"

namespace jostle {

/// Whether a surface must be closed beneath what it encloses. Furniture often has no underside, but neither
/// has a cloth that hangs over something.
enum class Underside { kClosed, kMayBeOpen };

/// Returns a direction that is nearly this unit one. A ray along the axis of a turned shape may slip through
/// the pinhole that rounding leaves at its pole.
inline Vec3 offPole(Vec3 direction) { return normalized(direction + perpendicular(direction) * 1e-3); }

/// Returns true if the point has the object's surface on every side, and mostly sees the back of it.
bool encloses(const MeshInstance& outer, Vec3 point, Vec3 up, Underside underside = Underside::kClosed);

/// Returns true if `outer` encloses an object whose surface it does not cross.
bool encloses(const MeshInstance& outer, const MeshInstance& inner, Vec3 up,
              Underside underside = Underside::kClosed);

/// Returns true if one object is in the solid of another that it does not cross. A room is no solid,
/// whichever way its walls face.
bool isInside(const MeshInstance& inner, const MeshInstance& outer);

}  // namespace jostle
