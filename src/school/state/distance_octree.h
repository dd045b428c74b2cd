// An adaptively sampled distance field round a mesh, after Frisken and others, which steering reads in place
// of the mesh itself. Each cell is measured when it is first asked for, so only the water that fish come near
// costs anything. What a cell holds depends on nothing but its place.
#pragma once

#include <atomic>
#include <memory>

#include "geometry/mesh_instance.h"

namespace jostle::school {

class DistanceOctree {
 public:
  /// The field is that of the mesh under `stretch`, which must leave it in the lengths of school space.
  DistanceOctree(Mesh mesh, double winding, const Mat3& stretch);

  [[nodiscard]] const Aabb& bounds() const { return bounds_; }
  /// Returns about how far a point is from the mesh, which is negative inside it. Where that is more than
  /// `enough`, the answer may be as little as `enough`. Several threads may call this at once.
  [[nodiscard]] double at(Vec3 point, double enough) const;
  /// Returns how many cells have been measured.
  [[nodiscard]] std::size_t cells() const { return cells_.load(std::memory_order_relaxed); }

 private:
  struct OctreeCell;
  /// Owns a cell once some thread has measured it.
  struct CellSlot {
    CellSlot() = default;
    CellSlot(const CellSlot&) = delete;
    CellSlot& operator=(const CellSlot&) = delete;
    CellSlot(CellSlot&&) = delete;
    CellSlot& operator=(CellSlot&&) = delete;
    ~CellSlot();

    mutable std::atomic<OctreeCell*> cell = nullptr;
  };

  const OctreeCell& measure(const CellSlot& slot, Vec3 centre) const;

  Mesh mesh_;
  MeshInstance instance_;
  double winding_;
  Aabb bounds_;
  double finest_half_;  // half the side of the smallest cell
  double root_half_;
  CellSlot root_;
  mutable std::atomic<std::size_t> cells_ = 0;
};

}  // namespace jostle::school
