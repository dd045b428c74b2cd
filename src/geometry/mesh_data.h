// The private form of a Mesh: its arrays, its bounds, and its tree once that is built.
#pragma once

#include <atomic>
#include <optional>

#include "base/aabb.h"
#include "geometry/content_hash.h"
#include "geometry/obb_tree.h"

namespace jostle {

struct MeshData {
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  /// The box round the points that triangles use. For a mesh on demand, it is the box that its owner
  /// promised.
  Aabb bounds;

  /// Set for a mesh on demand, whose points and triangles are in the mesh that this gives.
  std::function<Mesh()> source;

  /// Returns the data that holds the points and triangles, loading a mesh on demand. It may turn out empty.
  [[nodiscard]] const MeshData& loaded() const;
  /// Returns the tree, whose root the first caller builds.
  [[nodiscard]] const ObbTree& tree() const {
    const ObbTree* ready = ready_.load(std::memory_order_acquire);
    return ready != nullptr ? *ready : build();
  }
  [[nodiscard]] bool hasTree() const { return ready_.load(std::memory_order_acquire) != nullptr; }

  /// Returns true if the two have equal boxes and equal arrays, and so equal trees. This may load them.
  [[nodiscard]] bool equals(const MeshData& other) const;

 private:
  void load() const;
  [[nodiscard]] const ObbTree& build() const;

  mutable Once loading_;
  mutable std::optional<Mesh> supplied_;
  mutable Once planting_;
  mutable std::unique_ptr<ObbTree> tree_;
  mutable std::atomic<const ObbTree*> ready_ = nullptr;
  mutable ContentHash hash_;
};

}  // namespace jostle
