// Finds the point of open water round which a school starts.
#pragma once

#include "school/state/config.h"

namespace jostle::school {

/// Returns whether a point lies under the bed or the land, rather than in a tank, in a cave or under a boat.
bool isUnderground(const Config& config, Vec3 point);

/// Returns whether a fish of this size has room to start at a point, facing along `heading`: under the
/// surface, and clear of the obstacles.
bool hasRoomToStart(const Config& config, Vec3 point, Vec3 heading, double size);

/// Returns the start of the settings, or the nearest open water if that is in the air, under the bed or
/// against an obstacle. Throws InputError if there is none.
Vec3 findStartPoint(const Config& config, Vec3 heading, double size);

}  // namespace jostle::school
