#pragma once

#include <atomic>
#include <mutex>

#include "base/aabb.h"
#include "geometry/tree.h"

namespace jostle {

struct MeshData {
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  /// Of the points that triangles use.
  Aabb bounds;

  /// Built by the first caller. The mesh must not be empty.
  [[nodiscard]] const Tree& tree() const;
  [[nodiscard]] bool hasTree() const { return built_.load(std::memory_order_acquire); }

 private:
  mutable std::mutex building_;
  mutable std::atomic<bool> built_ = false;
  mutable Tree tree_;
};

}  // namespace jostle
