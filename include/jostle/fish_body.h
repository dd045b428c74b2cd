// A fish's body: four linked parts, and a deformer that bends any mesh by them.
//
// Fish space has the nose at +X, the back toward +Y, a length of 1 and the middle at the origin.
#pragma once

#include <array>
#include <vector>

#include "jostle/mesh.h"

namespace jostle {

/// Turns about X (twist), Z (arch) and Y (sway), applied in that order.
using JointAngles = Vec3;

/// Head, upper body, lower body and tail. The upper body is the root, and turns about the origin. The head
/// hangs from it at x = 0.25, the lower body at x = 0, and the tail from the lower body at x = -0.25.
using Joints = std::array<JointAngles, 4>;

class FishBody {
 public:
  /// The number of ready-made poses for instancers: a swim cycle, and some in the air.
  static constexpr int kPoses = 31;
  static Joints pose(int index);

  /// Fits an unrigged mesh into fish space. Its nose points along `forward` and its back toward `back`.
  FishBody(const Mesh& mesh, Vec3 forward, Vec3 back);

  /// Straight, in fish space.
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  /// From the given mesh's space to fish space.
  [[nodiscard]] const Matrix4& fitting() const { return fitting_; }
  /// The mesh's points, bent smoothly through the four parts.
  [[nodiscard]] std::vector<Vec3> bend(const Joints& joints) const;

 private:
  Matrix4 fitting_;
  Mesh mesh_;
};

/// Returns the axis that a fish's nose most likely points along, given the way that its back points. That is
/// its longest axis besides the back's, toward the end that is wider when seen from above.
Vec3 guessNose(const Mesh& mesh, Vec3 back);

/// Ready-made meshes in fish space: a stand-in, and a flying fish.
Mesh coneMesh();
Mesh fishMesh();

}  // namespace jostle
