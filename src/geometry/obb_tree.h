// A mesh's bounding volume hierarchy (BVH): a tree of oriented bounding boxes (OBBs), with eight to a node.
//
// Axis boxes do well on level floors and collapse on tilted ones, and on any two surfaces that lie
// close and parallel, which is what contact is (Gottschalk, Lin and Manocha, "OBBTree").
//
// A large mesh's tree grows where it is walked. Each branch owns a run of the tree's triangles, and is built
// from that run alone, so the tree is the same in whatever order, and on whatever threads, its branches are
// built.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "geometry/obb_node.h"
#include "geometry/once.h"
#include "geometry/triangle.h"

namespace jostle {

class ObbSplit;

/// A run of triangles whose nodes are built when a walk first enters it. A small branch is built whole. A
/// large one gets a single node, over eight branches of its own.
struct ObbBranch {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  ObbBranch* parent = nullptr;

  Once built;
  std::vector<ObbNode> nodes;  ///< The first is the top.
  std::unique_ptr<std::array<ObbBranch, kWidth>> children;

  TurnLock mutex{"mesh"};           ///< Guards the pointer below.
  std::shared_ptr<ObbSplit> split;  ///< How far the building of a large branch has come.
};

/// Any thread may use a tree. Whatever builds a part of it reaches safepoints, and loses no work at them.
class ObbTree {
 public:
  /// The arrays must outlive the tree, which cannot be used before buildRoot has returned.
  ObbTree(std::span<const Vec3> points, std::span<const Corners> triangles);
  void buildRoot();

  /// Returns the node whose one child is the whole mesh. For an empty mesh it has none.
  [[nodiscard]] const ObbNode& root() const { return *root_; }
  /// Returns the node of a child that is no leaf, and builds it if need be.
  [[nodiscard]] const ObbNode& node(Child child) const {
    return child.isBranch() ? topOf(child.target<ObbBranch>()) : child.target<const ObbNode>();
  }
  /// Returns the triangles of a leaf. Each starts at the corner opposite its longest edge.
  [[nodiscard]] std::span<const Corners> leaf(Child child) const {
    return {&triangles_[child.first()], static_cast<std::size_t>(child.count())};
  }

  [[nodiscard]] std::span<const Vec3> points() const { return points_; }
  /// Returns how many triangles there are. They are numbered in the order of the leaves.
  [[nodiscard]] std::size_t size() const { return source_.size(); }
  /// Builds the branch that holds the triangle, so work on all of a mesh should use the mesh's own array.
  [[nodiscard]] const Corners& corners(std::uint32_t index) const {
    JOSTLE_ASSERT(index < size());
    if (!final_blocks_.empty() && !final_blocks_[index / kBlock].load(std::memory_order_acquire))
      buildDownTo(index);
    return triangles_[index];
  }
  [[nodiscard]] Triangle triangle(std::uint32_t index) const { return triangleOf(points_, corners(index)); }

  /// Returns how many triangles are in leaves so far.
  [[nodiscard]] std::size_t builtSize() const { return built_size_; }

 private:
  static constexpr std::uint32_t kBlock = 64;

  [[nodiscard]] const ObbNode& topOf(ObbBranch& branch) const {
    if (!branch.built.isDone()) build(branch);
    return branch.nodes[0];
  }
  void build(ObbBranch& branch) const;
  void buildAll() const;
  void buildWhole(ObbBranch& branch) const;
  void buildTop(ObbBranch& branch) const;
  void buildDownTo(std::uint32_t index) const;
  [[nodiscard]] std::span<Corners> runOf(const ObbBranch& branch) const;
  [[nodiscard]] std::span<const Corners> sourceOf(const ObbBranch& branch) const;

  const ObbNode* root_ = nullptr;
  std::span<const Vec3> points_;
  std::span<const Corners> source_;
  /// Left unwritten at first, since clearing it would be one long stretch with no safepoint.
  std::unique_ptr<Corners[]> triangles_;
  /// For a large mesh, says of each kBlock triangles whether they all lie in one branch that is built.
  mutable std::vector<std::atomic<bool>> final_blocks_;
  mutable std::atomic<std::size_t> built_size_ = 0;
  mutable ObbBranch trunk_;
  Once rooted_;
};

/// The support function: returns the least dot product of `direction` with any point of the mesh. The answer
/// is too low by at most `tolerance`. The tree must not be empty.
double lowestAlong(const ObbTree& tree, Vec3 direction, double tolerance);

}  // namespace jostle
