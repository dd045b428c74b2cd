// The cavity of a container: the space in it that would hold props, up to the rim that they would spill over.
#pragma once

#include <optional>

#include "dressing/pouring/height_map.h"
#include "geometry/proportions.h"

namespace jostle {

/// One hollow of a container, such as a compartment of a bin. Heights are measured along the up direction.
struct Basin {
  /// The height of the lowest point of the rim.
  double rim = 0;
  /// How far the rim is above the lowest point of the floor.
  double depth = 0;
  /// The diameter of the largest circle in the mouth, and the greatest distance across the mouth.
  double width = 0;
  double span = 0;

  /// Returns true if a prop could pass through the mouth, and the basin is deep enough to hold it.
  [[nodiscard]] bool admits(const Proportions& prop) const;
};

/// The part of a vertical line that is in a basin.
struct Column {
  const Basin* basin = nullptr;
  /// The point where the line meets the floor.
  Vec3 foot;
  /// The height of whatever part of the container hangs over the foot, or infinity.
  double ceiling = kInfinity;
  /// How far the line is from the nearest edge of the mouth. It is zero under an overhang.
  double inset = 0;
};

class Cavity {
 public:
  /// Gaps in the container that are narrower than `breadth`, which is that of the props, count as wall. The
  /// parts must have triangles.
  Cavity(std::vector<MeshInstance> parts, Vec3 up, double breadth);

  [[nodiscard]] std::span<const Basin> basins() const { return basins_; }
  /// These return the volume and the floor area of the basins that admit the prop.
  [[nodiscard]] double volumeFor(const Proportions& prop) const;
  [[nodiscard]] double areaFor(const Proportions& prop) const;
  /// Returns the column that the point is in, or is above if the column is open to the sky.
  [[nodiscard]] std::optional<Column> columnAt(Vec3 point) const;
  /// Returns the columns at the points of a square grid with this spacing.
  [[nodiscard]] std::vector<Column> columns(double spacing) const;

 private:
  static constexpr int kNoBasin = -1;
  struct Cell {
    int basin = kNoBasin;
    double floor = 0;
    double ceiling = kInfinity;
    double inset = 0;
    /// How far below the floor the middle of a prop may be.
    double slack = 0;
  };

  HeightMap layGrid(double breadth);
  void findBasins(const HeightMap& tops, double breadth);
  void addBasin(std::span<const int> cells, const HeightMap& floors, const HeightMap& insets, double rim);
  void reachUnderOverhangs(const HeightMap& tops);
  [[nodiscard]] std::optional<Cell> stepAside(int from, int to, double top) const;
  [[nodiscard]] double distanceToWall(Vec3 point, Vec3 direction, double reach = kInfinity) const;
  [[nodiscard]] Vec3 pointAt(double x, double y, double height) const;
  [[nodiscard]] Vec3 middleOf(int cell, double height) const;
  [[nodiscard]] const Cell& cellAt(double x, double y) const;
  [[nodiscard]] std::optional<Column> columnAt(double x, double y) const;

  std::vector<MeshInstance> parts_;
  Vec3 up_;
  Vec3 east_;
  Vec3 north_;
  /// The corner of the grid, at a height of zero.
  Vec3 corner_;
  double cell_size_ = 0;
  double container_height_ = 0;
  int columns_ = 0;
  int rows_ = 0;
  std::vector<Cell> cells_;
  std::vector<Basin> basins_;
};

}  // namespace jostle
