// A uniform grid of square cells, seen from above. It wraps round like a spatial hash, so that a far
// straggler costs no memory. The grid only numbers cells, and its users keep what is in them.
#pragma once

#include <bit>
#include <cstdint>

#include "base/aabb.h"
#include "base/assert.h"

namespace jostle::school {

/// Columns run along X and rows along Z. Both counts are powers of two.
struct UniformGrid {
  UniformGrid() = default;
  /// Covers `bounds` without wrapping, if that takes no more than `most_cells`. Neither side has fewer cells
  /// than `least_side`.
  UniformGrid(const Aabb& bounds, double cell_size, std::size_t most_cells, std::uint32_t least_side)
      : origin(bounds.low), per_unit(1 / cell_size) {
    JOSTLE_ASSERT(cell_size > 0 && std::has_single_bit(least_side));
    const auto side = [&](double extent) {
      return std::bit_ceil(std::max(
          least_side, static_cast<std::uint32_t>(std::min(extent * per_unit + kSpareCells, kLongestSide))));
    };
    columns = side(bounds.extent().x);
    rows = side(bounds.extent().z);
    while (cells() > most_cells && std::max(columns, rows) > least_side)
      (columns > rows ? columns : rows) /= 2;
  }

  [[nodiscard]] std::size_t cells() const { return std::size_t{columns} * rows; }
  /// These return a coordinate measured in cells, before wrapping.
  [[nodiscard]] double x(double world_x) const { return (world_x - origin.x) * per_unit + kShift; }
  [[nodiscard]] double z(double world_z) const { return (world_z - origin.z) * per_unit + kShift; }
  [[nodiscard]] std::int64_t column(double world_x) const { return static_cast<std::int64_t>(x(world_x)); }
  [[nodiscard]] std::int64_t row(double world_z) const { return static_cast<std::int64_t>(z(world_z)); }
  /// Wraps a column and a row, and returns the number of their cell.
  [[nodiscard]] std::uint32_t cell(std::int64_t column, std::int64_t row) const {
    return (static_cast<std::uint32_t>(row) & (rows - 1)) * columns +
           (static_cast<std::uint32_t>(column) & (columns - 1));
  }
  [[nodiscard]] std::uint32_t cellOf(Vec3 point) const { return cell(column(point.x), row(point.z)); }

  Vec3 origin;
  double per_unit = 1;  ///< Cells for each unit of length.
  std::uint32_t columns = 1;
  std::uint32_t rows = 1;

 private:
  static constexpr double kSpareCells = 4;
  static constexpr double kLongestSide = 1e6;
  /// Keeps the coordinates of points outside the bounds positive, so that truncating them rounds down.
  static constexpr double kShift = 0x1p20;
};

/// Returns the key of a cube in a spatial hash. Cubes that are two million apart share a key.
inline std::uint64_t cellKey(std::int64_t x, std::int64_t y, std::int64_t z) {
  const auto bits = [](std::int64_t v) { return static_cast<std::uint64_t>(v) & 0x1fffffU; };
  return bits(x) << 42U | bits(y) << 21U | bits(z);
}

}  // namespace jostle::school
