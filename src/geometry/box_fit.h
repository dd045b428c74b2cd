#pragma once

#include "geometry/tree.h"

namespace jostle {

struct OrientedBox {
  Vec3 centre;
  Mat3 axes;
  Vec3 half;
};

/// A tight box round a run of the tree's triangles. It is as thin as they are if they lie in a plane.
OrientedBox fitBox(const Tree& tree, std::uint32_t first, std::uint32_t count);

}  // namespace jostle
