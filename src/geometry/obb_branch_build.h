// Building all the nodes over a small run of triangles.
#pragma once

#include "geometry/obb_fit.h"

namespace jostle {

/// Returns the nodes, of which the first is the top, and writes the triangles to `target` in the order of the
/// leaves. That may be the same run as `source`, and the leaves number it from `first`. The top of a whole
/// mesh has just one child. The nodes point at each other, so the vector must be moved and never copied.
std::vector<ObbNode> buildObbBranch(std::span<const Vec3> points, std::span<const Corners> source,
                                    std::span<Corners> target, std::uint32_t first, bool is_whole_mesh);

}  // namespace jostle
