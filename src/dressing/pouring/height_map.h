// A height map, and the operations that find where water would stand on it.
#pragma once

#include <span>
#include <vector>

#include "geometry/triangle.h"

namespace jostle {

/// A grid of square cells of side 1, whose first has its corner at the origin. Heights are along z.
class HeightMap {
 public:
  /// The height of a cell that has nothing in it.
  static constexpr double kEmpty = -kInfinity;

  HeightMap(int columns, int rows, double height = kEmpty);

  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int size() const { return columns_ * rows_; }
  [[nodiscard]] double operator[](int cell) const { return heights_[cell]; }
  double& operator[](int cell) { return heights_[cell]; }

  /// Calls `visit(other)` for each cell that shares a side with this one.
  template <class Visit>
  void forEachNeighbour(int cell, const Visit& visit) const {
    if (cell % columns_ > 0) visit(cell - 1);
    if (cell % columns_ < columns_ - 1) visit(cell + 1);
    if (cell >= columns_) visit(cell - columns_);
    if (cell < size() - columns_) visit(cell + columns_);
  }

  /// Raises each cell that the triangle touches to the triangle's highest point in it. So even a vertical
  /// sheet leaves an unbroken wall.
  void raise(const Triangle& triangle);

  /// Returns the morphological closing, in which gaps that are narrower than `width` cells are filled in.
  [[nodiscard]] HeightMap closed(double width) const;

  /// Returns the level that water would rise to in each cell, if it ran off at the edges and in empty cells.
  [[nodiscard]] HeightMap flooded() const;

  /// Returns how many cells it is from each cell to the nearest empty one.
  [[nodiscard]] HeightMap distancesToEmpty() const;

 private:
  int columns_;
  int rows_;
  std::vector<double> heights_;
};

}  // namespace jostle
