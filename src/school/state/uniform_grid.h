#pragma once

#include <bit>
#include <cstdint>

#include "base/aabb.h"

namespace jostle::school {

/// Square cells seen from above. The lattice wraps round, so that a far straggler costs no memory.
struct UniformGrid {
  UniformGrid() = default;
  /// Covers `bounds` without wrapping if that takes no more than about `most` cells.
  UniformGrid(const Aabb& bounds, double cell_size, std::size_t most, std::uint32_t least_side)
      : origin(bounds.low), per_unit(1 / cell_size) {
    const auto side = [&](double extent) {
      return std::bit_ceil(
          std::max(least_side, static_cast<std::uint32_t>(std::min(extent * per_unit + 4, 1e6))));
    };
    columns = side(bounds.extent().x);
    rows = side(bounds.extent().z);
    while (cells() > most && std::max(columns, rows) > least_side) (columns > rows ? columns : rows) /= 2;
  }

  [[nodiscard]] std::size_t cells() const { return std::size_t{columns} * rows; }
  /// Shifted so that what lies a little outside the bounds is still positive.
  [[nodiscard]] double x(double world_x) const { return (world_x - origin.x) * per_unit + 0x1p20; }
  [[nodiscard]] double z(double world_z) const { return (world_z - origin.z) * per_unit + 0x1p20; }
  [[nodiscard]] std::uint32_t cell(std::int64_t column, std::int64_t row) const {
    return (static_cast<std::uint32_t>(row) & (rows - 1)) * columns +
           (static_cast<std::uint32_t>(column) & (columns - 1));
  }
  [[nodiscard]] std::int64_t column(double world_x) const { return static_cast<std::int64_t>(x(world_x)); }
  [[nodiscard]] std::int64_t row(double world_z) const { return static_cast<std::int64_t>(z(world_z)); }
  [[nodiscard]] std::uint32_t cellOf(Vec3 point) const { return cell(column(point.x), row(point.z)); }

  Vec3 origin;
  double per_unit = 1;
  std::uint32_t columns = 1;
  std::uint32_t rows = 1;
};

}  // namespace jostle::school
