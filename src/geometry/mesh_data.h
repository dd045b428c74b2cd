// The private form of a Mesh: its arrays, its bounds, and its tree once that is built.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/aabb.h"
#include "geometry/obb_tree.h"
#include "jostle/turn_lock.h"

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
  /// Returns the tree, which the first caller builds. An empty mesh has a root without children.
  [[nodiscard]] const ObbTree& tree() const { return hasTree() ? *ready_ : build(); }
  [[nodiscard]] bool hasTree() const { return built_.load(std::memory_order_acquire); }

 private:
  [[nodiscard]] const ObbTree& build() const;

  mutable TurnLock building_{"mesh"};
  mutable std::optional<Mesh> supplied_;
  mutable const ObbTree* ready_ = nullptr;
  mutable std::atomic<bool> built_ = false;
  mutable ObbTree tree_;
};

}  // namespace jostle
