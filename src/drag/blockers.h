// Blockers: which of the things that a blocked selection touches are the ones to name to the user.
#pragma once

#include "drag/pose.h"
#include "jostle/drag.h"

namespace jostle {

/// Returns the objects whose contacts oppose the way from `now` to `wanted`, the most opposed first. If none
/// does so clearly, it returns the one that comes nearest.
std::vector<ObjectId> blockersAmong(std::span<const Contact> contacts, const Grip& grip, const Pose& now,
                                    const Pose& wanted);

}  // namespace jostle
