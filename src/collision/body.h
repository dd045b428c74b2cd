#pragma once

#include "geometry/mesh_data.h"

namespace jostle {

/// A mesh that is not empty, in a place.
struct Body {
  const MeshData* mesh = nullptr;
  Affine matrix;

  [[nodiscard]] Aabb bounds() const { return transformed(mesh->bounds, matrix); }
  [[nodiscard]] double size() const { return sizeUnder(mesh->bounds, matrix.linear); }
  [[nodiscard]] Vec3 centre() const { return matrix * mesh->bounds.centre(); }
  /// By its index in the mesh's tree.
  [[nodiscard]] Triangle triangle(std::uint32_t index) const { return matrix * mesh->tree().triangle(index); }
  /// The side that the triangle faces, allowing for a mirrored matrix.
  [[nodiscard]] Vec3 normal(std::uint32_t index) const {
    return normalized(areaNormal(triangle(index))) * (determinant(matrix.linear) < 0 ? -1 : 1);
  }
  /// How low the body reaches along a unit direction, too low by at most `tolerance`.
  [[nodiscard]] double lowest(Vec3 direction, double tolerance) const {
    return lowestAlong(mesh->tree(), transposedTimes(matrix.linear, direction), tolerance) +
           dot(matrix.translation, direction);
  }
};

inline Body shifted(const Body& body, Vec3 offset) { return {body.mesh, shifted(body.matrix, offset)}; }

/// A body whose matrix is `body.matrix + t * change` for t from 0 to 1, so that each of its points
/// travels in a straight line. That is exact for moving and scaling, and the chord of a turn.
struct Motion {
  Body body;
  Affine change{kZeroMat3, {}};

  [[nodiscard]] bool deforms() const { return change.linear != kZeroMat3; }
  [[nodiscard]] Body end() const {
    return {body.mesh, {body.matrix.linear + change.linear, body.matrix.translation + change.translation}};
  }
};

inline Motion sliding(const Body& body, Vec3 travel) { return {body, {kZeroMat3, travel}}; }

}  // namespace jostle
