// Finds the farthest of some points along a direction, in single precision and eight at a time with SIMD.
#pragma once

#include <span>

#include "collision/swept_sat.h"

namespace jostle {

/// Returns the index of a point whose dot product with `direction` is the greatest. There must be a point.
using FarthestPoint = std::size_t (*)(std::span<const Lanes3> points, const Float3& direction);

/// Returns the search for every instruction set that this processor can run, fastest first. They all choose
/// the same point.
const std::vector<FarthestPoint>& supportedFarthestPoint();

}  // namespace jostle
