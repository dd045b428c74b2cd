// Coarse bounds on part of a plan, for ruling out most pairs of fish at a glance.
#pragma once

#include <cstdint>

#include "school/plan.h"

namespace jostle::school {

/// Extents along X, Z, Y and the two level diagonals, without which a fish that swims north-east would
/// claim a square.
struct Hull {
  static constexpr int kAxes = 5;

  /// Holds the body all through some legs of a plan.
  Hull(Plan plan, std::size_t first_leg, std::size_t end_leg, Capsule body, double tick);

  std::array<double, kAxes> low;
  std::array<double, kAxes> high;
};

/// A hull and its span of legs in 16 bits an extent, counted modulo 65,536. Far-apart things may then
/// seem to overlap, which only costs a closer look.
struct PackedHull {
  static constexpr int kAxes = Hull::kAxes + 1;

  PackedHull(const Hull& hull, std::uint16_t first_leg, std::uint16_t end_leg);

  static bool overlap(std::uint16_t high, std::uint16_t size, std::uint16_t other_low,
                      std::uint16_t other_size) {
    return static_cast<std::uint16_t>(high - other_low) <= static_cast<std::uint16_t>(size + other_size);
  }
  [[nodiscard]] std::uint16_t high(int axis) const { return low[axis] + size[axis]; }
  [[nodiscard]] bool overlaps(const PackedHull& other) const {
    bool all = true;
    for (int axis = 0; axis < kAxes; ++axis)
      all &= overlap(high(axis), size[axis], other.low[axis], other.size[axis]);
    return all;
  }

  std::array<std::uint16_t, kAxes> low;
  std::array<std::uint16_t, kAxes> size;
};

/// Eight packed hulls, laid out so that compilers test them all at once.
class alignas(16) HullBlock {
 public:
  static constexpr std::uint32_t kSize = 8;

  void set(std::uint32_t lane, const PackedHull& hull) {
    for (int axis = 0; axis < PackedHull::kAxes; ++axis) {
      low_[axis][lane] = hull.low[axis];
      size_[axis][lane] = hull.size[axis];
    }
  }

  static HullBlock allOf(const PackedHull& hull) {
    HullBlock block;
    for (int axis = 0; axis < PackedHull::kAxes; ++axis) {
      block.low_[axis].fill(hull.low[axis]);
      block.size_[axis].fill(hull.size[axis]);
    }
    return block;
  }

  /// A bit for each lane that overlaps the same lane of `other`.
  [[nodiscard]] unsigned overlaps(const HullBlock& other) const {
    constexpr Row kBits{1, 2, 4, 8, 16, 32, 64, 128};
    std::uint16_t bits = 0;
#pragma GCC unroll 1  // unrolled first, the loop would stay scalar
    for (std::uint32_t lane = 0; lane < kSize; ++lane) {
      std::uint16_t bit = kBits[lane];
      for (int axis = 0; axis < PackedHull::kAxes; ++axis) {
        const std::uint16_t size = other.size_[axis][lane];
        bit &= -static_cast<int>(
            PackedHull::overlap(other.low_[axis][lane] + size, size, low_[axis][lane], size_[axis][lane]));
      }
      bits |= bit;
    }
    return bits;
  }

 private:
  using Row = std::array<std::uint16_t, kSize>;
  std::array<Row, PackedHull::kAxes> low_{};
  std::array<Row, PackedHull::kAxes> size_{};
};

}  // namespace jostle::school
