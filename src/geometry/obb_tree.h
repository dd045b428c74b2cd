// A mesh's bounding volume hierarchy (BVH): a tree of oriented bounding boxes (OBBs), with eight to a node so
// that SIMD can test them at once.
//
// Axis boxes do well on level floors and collapse on tilted ones, and on any two surfaces that lie
// close and parallel, which is what contact is (Gottschalk, Lin and Manocha, "OBBTree").
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/assert.h"
#include "geometry/triangle.h"
#include "jostle/mesh.h"

namespace jostle {

inline constexpr int kWidth = 8;

/// One number, or one vector, for each child of a node.
using Lanes = std::array<float, kWidth>;
using Lanes3 = std::array<Lanes, 3>;

inline Vec3 lane(const Lanes3& v, int k) { return {v[0][k], v[1][k], v[2][k]}; }
inline void setLane(Lanes3& v, int k, Vec3 value) {
  v[0][k] = static_cast<float>(value.x);
  v[1][k] = static_cast<float>(value.y);
  v[2][k] = static_cast<float>(value.z);
}

/// Refers either to a node or to a leaf. A leaf is a run of up to kWidth of the tree's triangles.
class Child {
 public:
  Child() = default;
  static Child node(std::uint32_t index) { return Child(index); }
  static Child leaf(std::uint32_t first, std::uint32_t count) {
    JOSTLE_ASSERT(count >= 1 && count <= kWidth);
    return Child(kLeafBit | first << 3U | (count - 1));
  }

  [[nodiscard]] bool isLeaf() const { return (bits_ & kLeafBit) != 0; }
  [[nodiscard]] std::uint32_t index() const { return bits_; }
  [[nodiscard]] std::uint32_t first() const { return (bits_ & ~kLeafBit) >> 3U; }
  [[nodiscard]] int count() const { return static_cast<int>(bits_ & 7U) + 1; }

 private:
  explicit Child(std::uint32_t bits) : bits_(bits) {}
  static constexpr std::uint32_t kLeafBit = 1U << 31U;
  std::uint32_t bits_;
};

struct alignas(32) ObbNode {
  /// Measured from `origin`, so that floats are as exact in a far corner of a terrain as anywhere else.
  Lanes3 centre;
  std::array<Lanes3, 3> axis;
  Lanes3 half;  ///< Half of the box's extent along each of its axes.
  std::array<Child, kWidth> child;
  Vec3 origin;
  float reach;  ///< No centre is further from the origin.
  int count;
};

struct ObbTree {
  /// Node 0 has one child: the whole mesh.
  std::vector<ObbNode> nodes;
  /// The triangles, in the order of the leaves. Each starts at the corner opposite its longest edge.
  std::vector<Corners> triangles;
  std::span<const Vec3> points;

  [[nodiscard]] Triangle triangle(std::uint32_t index) const {
    JOSTLE_ASSERT(index < triangles.size());
    const Corners& c = triangles[index];
    return {points[c[0]], points[c[1]], points[c[2]]};
  }
};

/// Builds a tree, on the current executor if the mesh is large. There must be a triangle, and `points` must
/// outlive the tree.
ObbTree buildObbTree(std::span<const Vec3> points, std::span<const Corners> triangles);

/// The support function: returns the least dot product of `direction` with any point of the mesh. The answer
/// is too low by at most `tolerance`. The tree must not be empty.
double lowestAlong(const ObbTree& tree, Vec3 direction, double tolerance);

}  // namespace jostle
