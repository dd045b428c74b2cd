// Does one body reach into another? Resting on it, or fitting it exactly, does not count.
#pragma once

#include "scene/world.h"

namespace jostle {

/// The distance at which a body of this size and place rests from an obstacle. Also how far it may reach into
/// a larger one without overlapping it.
double gapOf(const World& world, const MeshInstance& body);

bool overlap(const World& world, const MeshInstance& a, const MeshInstance& b);

}  // namespace jostle
