// Maya's meshes as the engine's, and back.
#pragma once

#include <maya/MDagPath.h>
#include <maya/MFnMesh.h>

#include "core/mesh_cache.h"

namespace jostle::maya {

/// The triangles of mesh data, in its own space. Empty if there is no mesh.
Mesh readMeshData(const MObject& data, MeshCache& cache);

/// A shape as the viewport shows it, smooth preview included. Only its box is read now.
Mesh meshOnDemand(const MDagPath& shape, MeshCache& cache);

/// New mesh data with these points. It has the faces and UVs of `like`, or if that is null the triangles.
MObject newMeshData(std::span<const Vec3> points, std::span<const Corners> triangles, const MObject& like);

/// Every point of mesh data, used or not.
std::vector<Vec3> pointsOf(const MFnMesh& mesh);

}  // namespace jostle::maya
