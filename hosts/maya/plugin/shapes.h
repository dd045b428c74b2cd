// What Maya's own nodes show that can be collided with: meshes, NURBS surfaces, and instancers' copies of
// both.
#pragma once

#include <maya/MDagPath.h>

#include "core/host.h"
#include "core/mesh_cache.h"

namespace jostle::maya {

/// Adds each visible shape, as its matrix and its box. Those that cannot be read are named in a warning.
void addDagShapes(Host& host, MeshCache& cache, std::vector<Shape>& shapes);

/// Returns the meshes and surfaces that a transform would show if it and its ancestors were visible.
std::vector<Shape> shapesBeneath(Host& host, MeshCache& cache, const MDagPath& transform);

}  // namespace jostle::maya
