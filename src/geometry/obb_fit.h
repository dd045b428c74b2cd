// Fitting an oriented bounding box to triangles.
#pragma once

#include "geometry/obb_tree.h"

namespace jostle {

struct Obb {
  Vec3 centre;
  Mat3 axes;
  Vec3 half;
};

/// Returns a tight box round a run of the tree's triangles. It is as thin as they are if they lie in a plane.
Obb fitObb(const ObbTree& tree, std::uint32_t first, std::uint32_t count);

}  // namespace jostle
