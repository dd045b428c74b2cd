// A node of a mesh's tree: eight oriented bounding boxes, laid out so that SIMD can test them at once.
#pragma once

#include <array>
#include <cstdint>

#include "base/assert.h"
#include "jostle/math.h"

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

struct ObbBranch;
struct ObbNode;

/// Refers to a leaf, to a node, or to a branch whose top node may not be built yet. A leaf is a run of up to
/// kWidth of the tree's triangles. ObbTree::node opens the other two alike.
class Child {
 public:
  Child() = default;
  explicit Child(const ObbNode& node) : bits_(reinterpret_cast<std::uintptr_t>(&node)) {}
  explicit Child(ObbBranch& branch) : bits_(reinterpret_cast<std::uintptr_t>(&branch) | kBranchBit) {}
  static Child leaf(std::uint32_t first, std::uint32_t count) {
    JOSTLE_ASSERT(count >= 1 && count <= kWidth);
    Child child;
    child.bits_ = first << 4U | (count - 1) << 1U | kLeafBit;
    return child;
  }

  [[nodiscard]] bool isLeaf() const { return (bits_ & kLeafBit) != 0; }
  /// Returns a number that tells a leaf from every other of its tree, and is never zero.
  [[nodiscard]] std::uint32_t key() const { return static_cast<std::uint32_t>(bits_); }
  [[nodiscard]] std::uint32_t first() const { return key() >> 4U; }
  [[nodiscard]] int count() const { return static_cast<int>(key() >> 1U & 7U) + 1; }

 private:
  friend class ObbTree;

  // An aligned address leaves these two bits free.
  static constexpr std::uintptr_t kLeafBit = 1;
  static constexpr std::uintptr_t kBranchBit = 2;

  [[nodiscard]] bool isBranch() const { return (bits_ & kBranchBit) != 0; }
  template <class Target>
  [[nodiscard]] Target& target() const {
    return *reinterpret_cast<Target*>(bits_ & ~kBranchBit);  // NOLINT(performance-no-int-to-ptr)
  }

  std::uintptr_t bits_;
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

}  // namespace jostle
