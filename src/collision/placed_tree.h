// Carries an OBB tree into the working space of the swept SAT, a node or a leaf at a time.
#pragma once

#include <bit>

#include "collision/swept_sat.h"
#include "geometry/mesh_instance.h"

namespace jostle {

inline Float3 toFloats(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// Returns the inverse of the scale of a matrix that keeps angles to a part in a million, and otherwise zero.
inline double inverseOfEvenScale(const Mat3& linear) {
  const double square = lengthSq(linear.column[0]);
  const double uneven = largestEntry(transposed(linear) * linear - diagonal({square, square, square}));
  return square > 1e-12 && uneven < 1e-6 * square ? 1 / std::sqrt(square) : 0;
}

/// Carries the nodes and leaves of an instance's tree into the kernels' working space. The long part of the
/// way is done in double precision, so that floats only ever hold what is near and small.
class PlacedTree {
 public:
  /// The working space has its origin at `centre`, and `unit` as its unit of length.
  PlacedTree(const Motion& motion, Vec3 centre, double unit, const SatKernels& kernels)
      : tree_(motion.start.mesh->tree()),
        kernels_(kernels),
        matrix_{motion.start.matrix.linear * (1 / unit), (motion.start.matrix.translation - centre) / unit},
        change_{motion.change.linear * (1 / unit), motion.change.translation / unit},
        deforms_(motion.deforms()) {
    const double scale = std::max({largestEntry(matrix_.linear), largestEntry(change_.linear), 1e-30});
    frame_.scale = static_cast<float>(scale);
    frame_.to_unit = static_cast<float>(inverseOfEvenScale(matrix_.linear * (1 / scale)));
    for (int k = 0; k < 3; ++k) {
      frame_.linear[k] = toFloats(matrix_.linear.column[k] / scale);
      frame_.change[k] = toFloats(change_.linear.column[k] / scale);
    }
  }

  [[nodiscard]] const ObbTree& tree() const { return tree_; }
  /// Returns the map from the mesh's space to the working space, at the start of the motion.
  [[nodiscard]] const Affine& matrix() const { return matrix_; }
  [[nodiscard]] const Affine& change() const { return change_; }

  void place(const ObbNode& node, BoxLanes& out) {
    centreOn(node.origin);
    kernels_.placeBoxes(node, frame_, deforms_, out);
  }

  void place(Child leaf, TriangleLanes& out) {
    const std::span<const Vec3> points = tree_.points();
    const std::span<const Corners> triangles = tree_.leaf(leaf);
    const Vec3 origin = points[triangles[0][0]];
    out.count = leaf.count();
    // With a fixed count and no branch, this becomes vector code. Spare lanes repeat the last triangle.
    for (int c = 0; c < 3; ++c) {
      std::array<const Vec3*, kWidth> p;
      for (int k = 0; k < kWidth; ++k) p[k] = &points[triangles[std::min(k, out.count - 1)][c]];
      for (int k = 0; k < kWidth; ++k) setLane(out.corner[c], k, *p[k] - origin);
    }
    centreOn(origin);
    kernels_.placeTriangles(frame_, deforms_, out);
  }

 private:
  void centreOn(Vec3 origin) {
    frame_.origin = toFloats(matrix_ * origin);
    frame_.velocity = toFloats(deforms_ ? change_ * origin : change_.translation);
  }

  const ObbTree& tree_;
  const SatKernels& kernels_;
  Affine matrix_;
  Affine change_;
  bool deforms_;
  WorkingFrame frame_{};
};

/// Returns a bit for each of the first `count` lanes.
inline unsigned firstLanes(int count) { return (1U << static_cast<unsigned>(count)) - 1; }

/// Removes the lane with the least `enter` from `bits`, and returns it. Among equals, it takes the first from
/// `start` on. At least one bit must be set.
inline int takeEarliest(unsigned& bits, const Lanes& enter, int start = 0) {
  // Times are never below zero, so their bits sort as they do. One number for the time and the tie needs no
  // branch, which the processor would often guess wrong.
  std::uint64_t least = ~std::uint64_t{0};
  for (unsigned rest = bits; rest != 0; rest &= rest - 1) {
    const int k = std::countr_zero(rest);
    const std::uint64_t time = std::bit_cast<std::uint32_t>(std::abs(enter[k]));
    least = std::min(least, time * kWidth + static_cast<unsigned>(k - start) % kWidth);
  }
  const int best = static_cast<int>((least + start) % kWidth);
  bits ^= 1U << static_cast<unsigned>(best);
  return best;
}

}  // namespace jostle
