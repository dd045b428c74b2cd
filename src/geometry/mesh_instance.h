// A mesh in a place, and its motion from one place to another.
#pragma once

#include "geometry/mesh_data.h"

namespace jostle {

/// A mesh and its matrix. It does not own the mesh. Triangles are named by their indices in the mesh's tree.
struct MeshInstance {
  const MeshData* mesh = nullptr;
  Affine matrix;

  [[nodiscard]] Aabb bounds() const { return transformed(mesh->bounds, matrix); }
  [[nodiscard]] double size() const { return sizeUnder(mesh->bounds, matrix.linear); }
  [[nodiscard]] Vec3 centre() const { return matrix * mesh->bounds.centre(); }
  [[nodiscard]] Triangle triangle(std::uint32_t index) const { return matrix * mesh->tree().triangle(index); }
  /// Returns the unit normal on the side that a triangle faces, allowing for a mirrored matrix.
  [[nodiscard]] Vec3 normal(std::uint32_t index) const {
    return normalized(areaNormal(triangle(index))) * (determinant(matrix.linear) < 0 ? -1 : 1);
  }
  /// Returns how low the instance reaches along a unit direction. The answer is too low by at most
  /// `tolerance`.
  [[nodiscard]] double lowest(Vec3 direction, double tolerance) const;
};

inline MeshInstance shifted(const MeshInstance& instance, Vec3 offset) {
  return {instance.mesh, shifted(instance.matrix, offset)};
}

/// An instance whose matrix is `start.matrix + t * change` for t from 0 to 1, so that each of its points
/// travels in a straight line. That is exact for moving and scaling. For a turn it is the chord.
struct Motion {
  MeshInstance start;
  Affine change{kZeroMat3, {}};

  [[nodiscard]] bool deforms() const { return change.linear != kZeroMat3; }
  [[nodiscard]] MeshInstance end() const {
    return {start.mesh, {start.matrix.linear + change.linear, start.matrix.translation + change.translation}};
  }
};

inline Motion sliding(const MeshInstance& instance, Vec3 travel) { return {instance, {kZeroMat3, travel}}; }

}  // namespace jostle
