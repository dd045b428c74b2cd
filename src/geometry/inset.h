// Offsetting a mesh's surface.
#pragma once

#include "geometry/mesh_data.h"

namespace jostle {

/// Returns the mesh under `linear`, with every face moved `depth` against its normal. Unlike a shrunken copy,
/// this opens up holes and notches too. `depth` must be small beside the mesh's features.
Mesh inset(const MeshData& mesh, const Mat3& linear, double depth);

}  // namespace jostle
