// Maya's polygons as plain arrays: their triangles, and the joining of several meshes into one.
#pragma once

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
};

/// Returns triangles that cover each face exactly and face its way, whether it is concave or has holes. A
/// face that crosses itself gets triangles between its own corners.
std::vector<Corners> trianglesOf(const Faces& mesh);

/// Adds the part's faces and UVs after those of the whole. A part that the matrix mirrors is wound the other
/// way, so that it still faces out. Holes are filled, since Maya cannot be given a mesh's arrays with any.
void appendFaces(Faces& whole, const Faces& part, const Matrix4& matrix);

}  // namespace jostle::maya
