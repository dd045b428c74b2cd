// The one formula for the gap, which is the distance at which a mover rests from an obstacle.
#pragma once

#include "base/tolerances.h"
#include "scene/world.h"

namespace jostle {

/// Even a mover that has been scaled to a point keeps this gap.
inline constexpr double kLeastGap = 1e-20;

/// Returns the largest coordinate that goes into an instance's position. Rounding errors follow from it.
inline double distanceFromOrigin(const MeshInstance& instance) {
  return largest(max(abs(instance.centre()), abs(instance.matrix.translation)));
}

/// Returns the gap of an instance that counts as being of this `size`. It is a share of the size, and widens
/// far from the origin so as to outlast rounding.
inline double gapOf(const World& world, const MeshInstance& instance, double size) {
  const double per_distance = std::max(kGapPerDistance, kRoundingsPerGap * world.rounding());
  return std::max({kGapPerSize * size, per_distance * distanceFromOrigin(instance), kLeastGap});
}

inline double gapOf(const World& world, const MeshInstance& instance) {
  return gapOf(world, instance, instance.size());
}

}  // namespace jostle
