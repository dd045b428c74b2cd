// A fish's body: four linked parts, and a deformer that bends any mesh by them.
//
// Fish space has the nose at +X, the back toward +Y, a length of 1 and the middle at the origin.
//
// A host may draw a school in three ways. It may shape each fish exactly (FishBody::shapeAll), instance the
// nearest of many poses (PoseSet), or skin one mesh to four joints (FishBody::skinPose).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "jostle/mesh.h"

namespace jostle {

/// Turns about X (twist), Z (arch) and Y (sway), applied in that order.
using JointAngles = Vec3;

/// Head, upper body, lower body and tail. The upper body is the root, and turns about the origin. The head
/// hangs from it at x = 0.25, the lower body at x = 0, and the tail from the lower body at x = -0.25.
using Joints = std::array<JointAngles, 4>;

/// What a fish is doing with its body. Its joints follow from this, and all zeros is straight.
struct Posture {
  float beat = 0;    ///< The phase of the wave along the body, in beats. It is never negative.
  float effort = 0;  ///< The amplitude of that wave, which is about 1 at cruising speed.
  float curl = 0;    ///< The bend into a turn, which is 1 in the sharpest turn to the left.
  float arch = 0;    ///< The bend over the top of a leap. It is negative as the fish pulls up.
  float twist = 0;   ///< How far the head has rolled ahead of the tail.
  float air = 0;     ///< How far its wings are open: 0 in the water, and 1 in the air.
};

/// Other forms of a fish's mesh, each with a point for each of the mesh's. Either may be empty.
struct FishShapes {
  /// The fish in the air, with its wings open.
  std::vector<Vec3> air{};
  /// One beat of the artist's own swim cycle, in at least two even steps. It replaces the built-in wave.
  std::vector<std::vector<Vec3>> cycle{};
};

/// A posture for a skinned mesh. The morph targets apply first, and then the joints.
struct SkinPose {
  std::array<Quat, 4> turns;    ///< Each joint's turn against its parent, in the order of Joints.
  std::vector<double> weights;  ///< One for each of FishBody::morphTargets, from 0 to 1.
};

class FishBody {
 public:
  /// The number of basic poses for instancers: a swim cycle, and some in the air. A PoseSet has finer ones.
  static constexpr int kPoses = 31;
  static Joints pose(int index);

  /// The skeleton, in the order of Joints. At rest each joint is unturned, and at its pivot in fish space.
  static constexpr std::array<const char*, 4> kJointNames{"Head", "UpperBody", "LowerBody", "Tail"};
  static constexpr std::array<int, 4> kJointParents{1, -1, 1, 2};
  static constexpr std::array<Vec3, 4> kJointPivots{{{0.25, 0, 0}, {}, {}, {-0.25, 0, 0}}};
  static constexpr std::size_t kMaxCycleSteps = 256;

  /// Fits an unrigged mesh into fish space. Its nose points along `forward` and its back toward `back`. The
  /// `shapes` are in the mesh's own space. Any forward travel in a swim cycle is taken out.
  FishBody(const Mesh& mesh, Vec3 forward, Vec3 back, FishShapes shapes = {});

  /// Straight, in fish space.
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  /// From the given mesh's space to fish space.
  [[nodiscard]] const Matrix4& fitting() const { return fitting_; }
  /// In fish space.
  [[nodiscard]] const FishShapes& shapes() const { return shapes_; }
  /// The mesh's points, bent smoothly through the four parts.
  [[nodiscard]] std::vector<Vec3> bend(const Joints& joints) const;

  /// Returns the mesh's points in a posture: with its wings, its swim cycle and its bend.
  [[nodiscard]] std::vector<Vec3> shape(const Posture& posture) const;
  /// The same for many fish, into x, y and z for each point, fish after fish. Each fish is then carried by
  /// its matrix, unless there are none.
  void shapeAll(std::span<const Posture> postures, std::span<const Matrix4> matrices,
                std::span<float> coordinates) const;
  /// Returns normals of the straight mesh, turned as the surface turns in a posture. `points` says which
  /// point each normal is at, so a hard edge may have several at one point.
  [[nodiscard]] std::vector<Vec3> normals(const Posture& posture, std::span<const std::int64_t> points,
                                          std::span<const Vec3> straight) const;

  /// Returns each point's share in each joint. The shares sum to 1, and at most two are not 0.
  [[nodiscard]] std::vector<std::array<double, 4>> skinWeights() const;
  /// Returns a skinned mesh's morph targets: the air shape if there is one, then each step of the swim cycle.
  [[nodiscard]] std::vector<std::vector<Vec3>> morphTargets() const;
  /// The same as `normals`, for one of the morph targets.
  [[nodiscard]] std::vector<Vec3> morphNormals(std::size_t target, std::span<const std::int64_t> points,
                                               std::span<const Vec3> straight) const;
  [[nodiscard]] SkinPose skinPose(const Posture& posture) const;

 private:
  Matrix4 fitting_;
  Mesh mesh_;
  FishShapes shapes_;
};

/// Returns the axis that a fish's nose most likely points along, given the way that its back points. That is
/// its longest axis besides the back's, toward the end that is wider when seen from above.
Vec3 guessNose(const Mesh& mesh, Vec3 back);

/// Returns a normal for each point of a mesh, from the triangles round it. It is zero where there are none.
std::vector<Vec3> smoothNormals(std::span<const Vec3> points, std::span<const Corners> triangles);

/// Ready-made meshes in fish space: a stand-in, and a flying fish with its wings folded.
Mesh coneMesh();
Mesh fishMesh();

/// The flying fish with all that it needs to be lit. Its fins are single sheets, so draw both sides of them.
struct FlyingFish {
  FishBody body;  ///< Its air shape has the wings open.
  /// For each point, with v running up the picture. The left and the right share their texture.
  std::vector<std::array<double, 2>> uvs;
  /// For each point, in linear RGB, for where the texture cannot be used.
  std::vector<Vec3> colours;

  static constexpr double kMetallic = 0.35;
  static constexpr double kRoughness = 0.3;
  /// The texture has this many pixels each way.
  static constexpr int kTextureSize = 512;
  /// Returns the texture as sRGB bytes: red, green and blue for each pixel, in rows from the top.
  static std::vector<std::uint8_t> texture();
};

const FlyingFish& flyingFish();

}  // namespace jostle
