// Flooding is Priority-Flood (Barnes, Lehman and Mulla, "Priority-Flood: an optimal depression-filling and
// watershed-labeling algorithm"). Distances are chamfer distances (Borgefors, "Distance transformations in
// digital images").
#include "dressing/pouring/height_map.h"

#include <deque>
#include <queue>

#include "base/aabb.h"
#include "base/safepoint.h"

namespace jostle {
namespace {

/// Each cell reaches this far into its neighbours, so that a wall on the line between two is in both.
constexpr double kCellLap = 1e-6;

/// Returns the part of a convex polygon that lies in one row or column of cells.
std::vector<Vec3> withinStrip(std::vector<Vec3> polygon, Vec3 axis, int strip) {
  clipPolygon(polygon, axis * strip, axis, -kCellLap);
  clipPolygon(polygon, axis * (strip + 1), -axis, -kCellLap);
  return polygon;
}

/// Returns the first and the last of `count` strips that a polygon touches.
std::pair<int, int> stripsOf(std::span<const Vec3> polygon, int axis, int count) {
  Aabb box;
  for (const Vec3 point : polygon) box.include(point);
  const auto strip = [&](double x) { return static_cast<int>(std::clamp(x, 0.0, count - 1.0)); };
  return {strip(at(box.low, axis) - kCellLap), strip(at(box.high, axis) + kCellLap)};
}

/// Returns the best value in each run of `window` values, by keeping a queue of those that may yet be it.
template <class IsBetter>
std::vector<double> bestOfWindows(std::span<const double> values, int window, const IsBetter& is_better) {
  std::vector<double> best;
  std::deque<int> queue;
  for (int k = 0; k < std::ssize(values); ++k) {
    while (!queue.empty() && !is_better(values[queue.back()], values[k])) queue.pop_back();
    queue.push_back(k);
    if (queue.front() <= k - window) queue.pop_front();
    if (k >= window - 1) best.push_back(values[queue.front()]);
  }
  return best;
}

/// Returns a map whose columns are what `filter` makes of the rows of this one.
template <class Filter>
HeightMap filteredAndTransposed(const HeightMap& map, int growth, const Filter& filter) {
  HeightMap result(map.rows(), map.columns() + growth);
  std::vector<double> line(map.columns());
  for (int row = 0; row < map.rows(); ++row) {
    for (int column = 0; column < map.columns(); ++column) line[column] = map[row * map.columns() + column];
    safepoint();
    const std::vector<double> filtered = filter(line);
    for (int k = 0; k < result.rows(); ++k) result[k * map.rows() + row] = filtered[k];
  }
  return result;
}

}  // namespace

HeightMap::HeightMap(int columns, int rows, double height)
    : columns_(columns), rows_(rows), heights_(static_cast<std::size_t>(columns) * rows, height) {}

void HeightMap::raise(const Triangle& triangle) {
  const auto [first_row, last_row] = stripsOf(triangle, 1, rows_);
  const std::vector<Vec3> whole(triangle.begin(), triangle.end());
  const double top = highest(triangle, {0, 0, 1});
  for (int row = first_row; row <= last_row; ++row) {
    safepoint();
    const std::vector<Vec3> strip = withinStrip(whole, {0, 1, 0}, row);
    const auto [first, last] = stripsOf(strip, 0, columns_);
    for (int column = first; column <= last; ++column) {
      double& height = heights_[row * columns_ + column];
      if (height >= top) continue;
      for (const Vec3 point : withinStrip(strip, {1, 0, 0}, column)) height = std::max(height, point.z);
    }
  }
}

HeightMap HeightMap::closed(double width) const {
  const int window = static_cast<int>(std::clamp(width, 1.0, static_cast<double>(std::max(columns_, rows_))));
  // The dilation grows the map by the window's width, and the erosion shrinks it back.
  const auto dilate = [&](std::vector<double> line) {
    line.insert(line.begin(), window - 1, kEmpty);
    line.insert(line.end(), window - 1, kEmpty);
    return bestOfWindows(line, window, std::greater<>());
  };
  const auto erode = [&](const std::vector<double>& line) {
    return bestOfWindows(line, window, std::less<>());
  };
  const HeightMap dilated =
      filteredAndTransposed(filteredAndTransposed(*this, window - 1, dilate), window - 1, dilate);
  return filteredAndTransposed(filteredAndTransposed(dilated, 1 - window, erode), 1 - window, erode);
}

HeightMap HeightMap::flooded() const {
  HeightMap levels(columns_, rows_, kInfinity);
  using Shore = std::pair<double, int>;
  std::priority_queue<Shore, std::vector<Shore>, std::greater<>> shores;
  const auto reach = [&](int cell, double level) {
    if (levels[cell] != kInfinity) return;
    levels[cell] = std::max(level, heights_[cell]);
    shores.emplace(levels[cell], cell);
  };
  for (int cell = 0; cell < size(); ++cell) {
    int neighbours = 0;
    forEachNeighbour(cell, [&](int) { ++neighbours; });
    if (neighbours < 4 || heights_[cell] == kEmpty) reach(cell, kEmpty);
  }
  while (!shores.empty()) {
    const Shore shore = shores.top();
    shores.pop();
    if (shore.second % columns_ == 0) safepoint();
    forEachNeighbour(shore.second, [&](int other) { reach(other, shore.first); });
  }
  return levels;
}

HeightMap HeightMap::distancesToEmpty() const {
  HeightMap distances(columns_, rows_, 0);
  for (int cell = 0; cell < size(); ++cell) distances[cell] = heights_[cell] == kEmpty ? 0 : size();
  // One sweep goes forward and one goes back. Each looks at the four neighbours that it has already passed.
  for (const int way : {1, -1}) {
    for (int cell = way > 0 ? 0 : size() - 1; cell >= 0 && cell < size(); cell += way) {
      for (const auto& [across, down] : {std::pair{1, 0}, {1, 1}, {0, 1}, {-1, 1}}) {
        const int column = cell % columns_ - way * across;
        const int row = cell / columns_ - way * down;
        if (column < 0 || column >= columns_ || row < 0 || row >= rows_) continue;
        const double step = across != 0 && down != 0 ? std::numbers::sqrt2 : 1;
        distances[cell] = std::min(distances[cell], distances[row * columns_ + column] + step);
      }
    }
  }
  return distances;
}

}  // namespace jostle
