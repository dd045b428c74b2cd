// Finds the inside of a closed mesh, as a grid of cubes.
#pragma once

#include <string>

#include "jostle/math.h"
#include "jostle/mesh.h"

namespace jostle::school {

struct Voxels {
  Vec3 origin;  ///< The centre of the first cell.
  double cell = 1;
  std::array<int, 3> counts{};  ///< Along X, Y and Z.
  /// 1 for a cell that is inside. Some cell always is, and none at the edge of the grid.
  std::vector<std::uint8_t> solid;

  /// The cells of one level layer are together, in rows along X.
  [[nodiscard]] std::size_t index(int x, int y, int z) const {
    return (static_cast<std::size_t>(y) * counts[2] + z) * counts[0] + x;
  }
  /// Returns the way from the first cell to the last, in cells.
  [[nodiscard]] Vec3 size() const { return {counts[0] - 1.0, counts[1] - 1.0, counts[2] - 1.0}; }
  [[nodiscard]] Vec3 centreOf(Vec3 cells) const { return origin + cells * cell; }
  /// Returns the number of faces between a cell that is inside and one that is not.
  [[nodiscard]] double surfaceArea() const;
};

/// Returns the inside of a mesh under a matrix. A part that is thinner than a cell comes out one cell thick.
/// Throws InputError if the mesh is empty, open or flat, and calls it by `name`.
Voxels voxelise(const Mesh& mesh, const Mat3& matrix, const std::string& name);

}  // namespace jostle::school
