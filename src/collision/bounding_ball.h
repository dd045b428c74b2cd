// A ball round a mesh. It fits a turned, roundish prop far better than an axis-aligned box does.
#pragma once

#include "geometry/mesh_data.h"

namespace jostle {

struct Ball {
  Vec3 centre;
  double radius = 0;
};

/// Returns a ball in the mesh's own space. It loads a mesh on demand.
inline Ball ballRound(const MeshData& mesh) {
  // For more points than this, reading them all would cost more than the closer fit saves.
  constexpr std::size_t kMostPointsRead = 4096;
  const Ball round_box{mesh.bounds.centre(), length(mesh.bounds.extent()) / 2};
  const std::vector<Vec3>& points = mesh.loaded().points;
  if (points.size() > kMostPointsRead) return round_box;
  double radius_sq = 0;
  for (const Vec3 point : points) radius_sq = std::max(radius_sq, lengthSq(point - round_box.centre));
  return {round_box.centre, std::min(round_box.radius, std::sqrt(radius_sq))};
}

/// Returns a ball that holds this one when it is placed by a matrix.
inline Ball transformed(const Ball& ball, const Affine& matrix) {
  // Gershgorin's bound on how far the matrix stretches anything is exact for a turn and an even scale.
  const Mat3 squares = transposed(matrix.linear) * matrix.linear;
  const double stretch_sq = largest(abs(squares.column[0]) + abs(squares.column[1]) + abs(squares.column[2]));
  return {matrix * ball.centre, ball.radius * std::sqrt(stretch_sq)};
}

}  // namespace jostle
