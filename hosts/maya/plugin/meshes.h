// Maya's meshes as the engine's, and back.
#pragma once

#include <maya/MDagPath.h>
#include <maya/MFnMesh.h>

#include "core/faces.h"
#include "core/mesh_cache.h"

namespace jostle::maya {

/// The triangles of mesh data, in its own space. Empty if there is no mesh. Any thread may call this. It adds
/// the mesh's fingerprint to `sum`, if that is given.
Mesh readMeshData(const MObject& data, MeshCache& cache, Fingerprint* sum = nullptr);

/// The same, with no cache.
Mesh triangulateData(const MObject& data);
/// Each of these two takes data that holds no mesh for a mesh with no points.
std::vector<Vec3> pointsOfData(const MObject& data);
Fingerprint fingerprintOfPoints(const MObject& data);

/// The polygons of mesh data, with its normals and the UVs of its current set. Reading those is not
/// thread-safe.
Faces facesWithLook(const MObject& data);
/// Adds the faces and those UVs to a fingerprint, and leaves out the points.
void addFacesAndUvs(Fingerprint& sum, const MObject& data);

/// A shape as the viewport shows it, smooth preview included. Only its box is read now. This is for the main
/// thread, where Maya can be asked for the very triangles that it draws.
Mesh meshOnDemand(const MDagPath& shape, MeshCache& cache);

/// Returns the brightest channel of a colour set at each point of that same mesh, where an unpainted point is
/// black. It returns none if the shape has no such set.
std::vector<double> brightnessOf(const MDagPath& shape, const std::string& colour_set);

MObject newMeshData(const Faces& faces);
/// Returns a copy of mesh data, with the points and normals of `faces`, which must have the same faces.
MObject reshaped(const MObject& like, const Faces& faces);
/// Gives the mesh data that was made from `faces` a colour set, with a grey for each point.
void addGreys(MObject& data, const std::string& colour_set, std::span<const double> greys,
              const Faces& faces);

/// Every point of mesh data, used or not.
std::vector<Vec3> pointsOf(const MFnMesh& mesh);

}  // namespace jostle::maya
