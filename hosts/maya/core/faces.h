// Maya's polygons as plain arrays: their triangles, and the joining of several meshes into one.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "jostle/mesh.h"

namespace jostle::maya {

struct Faces {
  std::vector<Vec3> points{};
  /// How many corners each face has, and then the point of each corner. A face lists its holes' corners too.
  std::vector<int> counts{}, corners{};
  /// For each hole, three numbers: its face, how many corners it has, and where in `hole_corners` they start.
  std::vector<int> holes{}, hole_corners{};
  /// A face has a UV for every corner, or else none. With no `uv_counts`, no face has any.
  std::vector<float> u{}, v{};
  std::vector<int> uv_counts{}, uv_ids{};
  /// The two points of each hard edge, with the lower first, in ascending order.
  std::vector<std::array<int, 2>> hard_edges{};
  /// One for each corner, or none. Unless they are locked, Maya finds its own from the hard edges.
  std::vector<Vec3> normals{};
  bool locks_normals = false;
  friend bool operator==(const Faces&, const Faces&) = default;
};

/// Returns a mesh's triangles as faces. `uvs` has one for each point, or none.
Faces facesFrom(const Mesh& mesh, std::span<const std::array<double, 2>> uvs = {});

/// Whether the two have the same faces, UVs and hard edges, wherever their points are.
bool isShadedAlike(const Faces& a, const Faces& b);

/// Returns triangles that cover each face exactly and face its way, whether it is concave or has holes. A
/// face that crosses itself gets triangles between its own corners.
std::vector<Corners> trianglesOf(const Faces& mesh);

/// Adds the part's faces, UVs and normals after those of the whole. A part that the matrix mirrors is wound
/// the other way, so that it still faces out. Holes are filled, since Maya cannot be given a mesh's arrays
/// with any.
void appendFaces(Faces& whole, const Faces& part, const Matrix4& matrix);

}  // namespace jostle::maya
