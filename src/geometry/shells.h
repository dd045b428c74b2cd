// The shells of a triangle soup: the stretches of surface that its edges join, with each face counted once.
#pragma once

#include "geometry/mesh_data.h"

namespace jostle {

/// Triangles that are joined by edges which belong to exactly two of them.
struct Shell {
  struct Face {
    Corners corners;
    /// True if it is wound against the shell's first face.
    bool is_flipped = false;
  };
  std::vector<Face> faces;
  /// True if one of its edges does not belong to exactly two faces.
  bool is_open = false;
};

/// Returns the triangles, with points in one place given one index, and without those that then have no area.
std::vector<Corners> weldedTriangles(const MeshData& mesh);

/// Welds the mesh, takes away the faces that double others, and returns the shells in the order of their
/// first faces. The mesh must be loaded.
std::vector<Shell> findShells(const MeshData& mesh);

inline Triangle triangleOf(const MeshData& mesh, const Corners& corners) {
  return triangleOf(mesh.points, corners);
}

}  // namespace jostle
