// Perches: the places on other props where a prop that may not turn rests, though it could not really stand.
//
// Such a prop never tips, so a single point holds it, as the top of one fir would hold another. The ground
// may hold it like that, since that is how a tree stays upright on a slope. Other props may not.
#pragma once

#include <optional>

#include "dressing/island_stepper.h"

namespace jostle {

/// Returns true if an object is a neighbour of a prop of this size, rather than the ground. It is then not
/// much larger than the prop, and has something beneath it other than the ascending ids in `ignore`.
bool isNeighbour(const World& world, ObjectId id, double size, std::span<const ObjectId> ignore);

/// Returns true if the island would rest where it is if it were free to turn.
bool couldStand(Island& island, double friction);

/// If the island's one body is perched, returns the level direction in which it would topple.
std::optional<Vec3> findWayOffPerch(Island& island, const TumbleSettings& settings);

}  // namespace jostle
