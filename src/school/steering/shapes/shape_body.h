// Moves a shape as one body: after its locator, along the route or the path, and clear of the surface, the
// bed and other obstacles.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// Returns the body of a shape that is just being taken up, with its origin as near `origin` as it fits.
ShapeBody newShapeBody(const Config& config, const Pattern& pattern, const Tick& tick, Vec3 origin);

/// Moves the body of the tick's formation on by one tick.
void moveShapeBody(const Config& config, const Pattern& pattern, Tick& tick);

/// Returns the way in which obstacles press a shape whose scouts cannot reach their slots. Its length is
/// about the share of the scouts that cannot.
Vec3 obstaclePressure(const Config& config, Vec3 middle, std::span<const Scout> scouts);

}  // namespace jostle::school
