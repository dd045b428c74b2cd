// A mesh's bounding tree: eight oriented boxes to a node, laid out for vector tests.
//
// Axis boxes do well on level floors and collapse on tilted ones, and on any two surfaces that lie
// close and parallel, which is what contact is (Gottschalk, Lin and Manocha, "OBBTree").
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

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

/// Either a node, or a leaf: a run of up to kWidth of the tree's triangles.
class Child {
 public:
  Child() = default;
  static Child node(std::uint32_t index) { return Child(index); }
  static Child leaf(std::uint32_t first, std::uint32_t count) {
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

struct alignas(32) Node {
  Lanes3 centre;  ///< From `origin`, so that floats are as exact in a far corner of a terrain as anywhere.
  std::array<Lanes3, 3> axis;
  Lanes3 half;
  std::array<Child, kWidth> child;
  Vec3 origin;
  float reach;  ///< No centre is further from the origin.
  int count;
};

struct Tree {
  /// Node 0 has one child: the whole mesh.
  std::vector<Node> nodes;
  /// In the order of the leaves. Each starts at the corner opposite its longest edge.
  std::vector<Corners> triangles;
  std::span<const Vec3> points;

  [[nodiscard]] Triangle triangle(std::uint32_t index) const {
    const Corners& c = triangles[index];
    return {points[c[0]], points[c[1]], points[c[2]]};
  }
};

/// Uses every core on a large mesh. There must be a triangle, and `points` must outlive the tree.
Tree buildTree(std::span<const Vec3> points, std::span<const Corners> triangles);

/// The least dot product of `direction` with any point of the mesh, too low by at most `tolerance`.
double lowestAlong(const Tree& tree, Vec3 direction, double tolerance);

}  // namespace jostle
