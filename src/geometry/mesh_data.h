#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/aabb.h"
#include "geometry/tree.h"

namespace jostle {

struct MeshData {
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  /// Of the points that triangles use; for a mesh on demand, what its owner promised.
  Aabb bounds;

  /// For a mesh on demand, which keeps its points and triangles in what this gives.
  std::function<Mesh()> source;

  /// What holds the points and triangles: this, or what the source gave. A mesh on demand may turn out empty.
  [[nodiscard]] const MeshData& loaded() const;
  /// Built by the first caller. An empty mesh has a root without children.
  [[nodiscard]] const Tree& tree() const { return hasTree() ? *ready_ : build(); }
  [[nodiscard]] bool hasTree() const { return built_.load(std::memory_order_acquire); }

 private:
  [[nodiscard]] const Tree& build() const;

  mutable std::mutex building_;
  mutable std::optional<Mesh> supplied_;
  mutable const Tree* ready_ = nullptr;
  mutable std::atomic<bool> built_ = false;
  mutable Tree tree_;
};

}  // namespace jostle
