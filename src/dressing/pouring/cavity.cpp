// The container is seen from above, as a height map, and flooded. That takes no account of which way its
// faces point or of whether its mesh is closed, and a wall of slats holds as well as a solid one. What cannot
// be seen from above, such as the space under a jar's shoulders, is then reached sideways with rays.
#include "dressing/pouring/cavity.h"

#include <utility>

#include "base/safepoint.h"
#include "collision/ray_cast.h"

namespace jostle {
namespace {

/// The grid has this many cells across a prop, but stays within these numbers across the container.
constexpr double kCellsPerProp = 4;
constexpr double kFewestCellsAcross = 96;
constexpr double kMostCellsAcross = 640;

/// A hole right through the container counts as floor if it is narrower than this share of the container. A
/// flowerpot's drain does, and the middle of a ring does not.
constexpr double kDrainShare = 1.0 / 8;

/// A prop may sink into a drain by this share of the basin's depth.
constexpr double kPlugShare = 0.15;

/// A hollow that is shallower than both of these shares, of the container's height and of its own span, is
/// only a recess, as the foot of an upturned bowl is.
constexpr double kRecessOfHeight = 1.0 / 5;
constexpr double kRecessOfSpan = 1.0 / 6;

/// So is one that is smaller than both of these shares, of the container's height and of its width, as the
/// dimple in a cushion is.
constexpr double kDimpleOfHeight = 1.0 / 8;
constexpr double kDimpleOfWidth = 1.0 / 3;

/// A rim holds a prop if it is at least this share of the prop's thickness high.
constexpr double kLeastRimShare = 0.05;

/// Heights that differ by less than this many cells are the same.
constexpr double kLevelCells = 0.05;

}  // namespace

bool Basin::admits(const Proportions& prop) const {
  // A prop that is more than twice as long as the basin would have its middle outside, and would tip out.
  return prop.thickness <= width && prop.breadth <= span && kLeastRimShare * prop.thickness <= depth &&
         prop.length <= 2 * std::sqrt(span * span + depth * depth);
}

Cavity::Cavity(std::vector<MeshInstance> parts, Vec3 up, double breadth)
    : parts_(std::move(parts)), up_(up), east_(perpendicular(up)), north_(cross(up, east_)) {
  const HeightMap tops = layGrid(breadth);
  findBasins(tops, breadth);
  reachUnderOverhangs(tops);
}

Vec3 Cavity::pointAt(double x, double y, double height) const {
  return corner_ + (east_ * x + north_ * y) * cell_size_ + up_ * height;
}

Vec3 Cavity::middleOf(int cell, double height) const {
  const int row = cell / columns_;
  return pointAt(cell % columns_ + 0.5, row + 0.5, height);
}

/// Chooses the grid, and returns the height of the container's top in each cell.
HeightMap Cavity::layGrid(double breadth) {
  const Mat3 frame{{east_, north_, up_}};
  Aabb box;
  for (const MeshInstance& part : parts_) {
    for (const double sign : {1, -1}) {
      const auto reach = [&](Vec3 axis) { return sign * part.lowest(axis * sign, 1e-4 * part.size()); };
      box.include({reach(east_), reach(north_), reach(up_)});
    }
  }
  const Vec3 extent = box.extent();
  const double across = std::max({extent.x, extent.y, 1e-100});
  cell_size_ = std::clamp(breadth / kCellsPerProp, across / kMostCellsAcross, across / kFewestCellsAcross);
  container_height_ = extent.z;
  // A margin of empty cells lies all round.
  corner_ = east_ * (box.low.x - 1.5 * cell_size_) + north_ * (box.low.y - 1.5 * cell_size_);
  columns_ = static_cast<int>(extent.x / cell_size_) + 4;
  rows_ = static_cast<int>(extent.y / cell_size_) + 4;

  HeightMap tops(columns_, rows_);
  const Mat3 into_grid = diagonal({1 / cell_size_, 1 / cell_size_, 1}) * transposed(frame);
  for (const MeshInstance& part : parts_) {
    const MeshInstance seen{part.mesh, Affine{into_grid, {}} * shifted(part.matrix, -corner_)};
    for (std::uint32_t k = 0; k < part.mesh->tree().size(); ++k) {
      safepoint();
      tops.raise(seen.triangle(k));
    }
  }
  return tops;
}

void Cavity::findBasins(const HeightMap& tops, double breadth) {
  // Lay a floor over the drains, close the gaps that no prop could pass through, and flood the rest.
  const double prop_cells = breadth / cell_size_;
  HeightMap floors = tops.closed(std::max(prop_cells, kDrainShare * std::min(columns_, rows_)));
  for (int cell = 0; cell < tops.size(); ++cell) {
    if (tops[cell] != HeightMap::kEmpty) floors[cell] = tops[cell];
  }
  HeightMap levels = floors.closed(prop_cells).flooded();
  const double tolerance = kLevelCells * cell_size_;
  for (int cell = 0; cell < tops.size(); ++cell) {
    if (levels[cell] <= floors[cell] + tolerance) levels[cell] = HeightMap::kEmpty;
  }

  // Each stretch of water with one level is a basin.
  const HeightMap insets = levels.distancesToEmpty();
  cells_.resize(tops.size());
  for (int first = 0; first < tops.size(); ++first) {
    const double rim = std::exchange(levels[first], HeightMap::kEmpty);
    if (rim == HeightMap::kEmpty) continue;
    std::vector<int> cells{first};
    for (std::size_t k = 0; k < cells.size(); ++k) {
      levels.forEachNeighbour(cells[k], [&](int other) {
        if (std::abs(levels[other] - rim) > tolerance) return;
        levels[other] = HeightMap::kEmpty;
        cells.push_back(other);
      });
    }
    addBasin(cells, floors, insets, rim);
  }

  // A prop that drops into a drain and stands on whatever is just beneath plugs it, and is still inside.
  for (int cell = 0; cell < tops.size(); ++cell) {
    if (cells_[cell].basin != kNoBasin && tops[cell] == HeightMap::kEmpty)
      cells_[cell].slack = kPlugShare * basins_[cells_[cell].basin].depth;
  }
}

/// Measures a stretch of water, and makes it a basin unless it is only a recess.
void Cavity::addBasin(std::span<const int> cells, const HeightMap& floors, const HeightMap& insets,
                      double rim) {
  Basin basin{rim};
  Aabb square;
  Aabb diamond;
  for (const int cell : cells) {
    basin.depth = std::max(basin.depth, rim - floors[cell]);
    basin.width = std::max(basin.width, 2 * insets[cell] * cell_size_);
    const int row = cell / columns_;
    const Vec3 place = Vec3{static_cast<double>(cell % columns_), static_cast<double>(row), 0} * cell_size_;
    square.include(place);
    diamond.include(Vec3{place.x + place.y, place.x - place.y, 0} / std::numbers::sqrt2);
  }
  basin.span = largest(max(square.extent(), diamond.extent())) + 2 * cell_size_;
  if (basin.depth < kRecessOfHeight * container_height_ && basin.depth < kRecessOfSpan * basin.span) return;
  const double width = std::min(columns_, rows_) * cell_size_;
  if (basin.depth < kDimpleOfHeight * container_height_ && basin.span < kDimpleOfWidth * width) return;
  for (const int cell : cells)
    cells_[cell] = {static_cast<int>(basins_.size()), floors[cell], kInfinity, insets[cell] * cell_size_};
  basins_.push_back(basin);
}

/// Spreads the basins from cell to cell, wherever the container hangs over more of its own inside.
void Cavity::reachUnderOverhangs(const HeightMap& tops) {
  std::vector<int> reached;
  for (int cell = 0; cell < tops.size(); ++cell) {
    if (cells_[cell].basin != kNoBasin) reached.push_back(cell);
  }
  // The widest mouth spreads first, so that a slot beside it does not claim what lies under its edge.
  const auto width = [&](int cell) { return basins_[cells_[cell].basin].width; };
  std::stable_sort(reached.begin(), reached.end(), [&](int a, int b) { return width(a) < width(b); });
  while (!reached.empty()) {
    safepoint();
    const int from = reached.back();
    reached.pop_back();
    tops.forEachNeighbour(from, [&](int to) {
      if (cells_[to].basin != kNoBasin) return;
      if (const std::optional<Cell> cell = stepAside(from, to, tops[to])) {
        cells_[to] = *cell;
        reached.push_back(to);
      }
    });
  }
}

/// Returns the cell `to` as part of the basin of its neighbour `from`, if there is a level way into it that
/// passes under its `top` and has a floor beneath it and walls all round.
std::optional<Cavity::Cell> Cavity::stepAside(int from, int to, double top) const {
  const Cell& here = cells_[from];
  const double highest = std::min({basins_[here.basin].rim, here.ceiling, top});
  if (highest <= here.floor) return {};
  for (const double share : {0.5, 0.8, 0.2, 0.95, 0.05}) {
    const double height = here.floor + share * (highest - here.floor);
    const Vec3 point = middleOf(to, height);
    const Vec3 back = normalized(middleOf(from, height) - point);
    if (distanceToWall(point, back, cell_size_) < kInfinity) continue;
    const std::array ways{-up_, east_, -east_, north_, -north_};
    if (std::all_of(ways.begin(), ways.end(),
                    [&](Vec3 way) { return distanceToWall(point, way) < kInfinity; }))
      return Cell{here.basin, height - distanceToWall(point, -up_), height + distanceToWall(point, up_)};
  }
  return {};
}

/// Returns how far it is to the container in a unit direction, or infinity if that is beyond `reach`.
double Cavity::distanceToWall(Vec3 point, Vec3 direction, double reach) const {
  double distance = kInfinity;
  for (const MeshInstance& part : parts_) {
    if (const auto hit = castRay(part, {point, direction, std::min(reach, distance)})) distance = hit->time;
  }
  return distance;
}

double Cavity::volumeFor(const Proportions& prop) const {
  double depths = 0;
  for (const Cell& cell : cells_) {
    if (cell.basin != kNoBasin && basins_[cell.basin].admits(prop))
      depths += std::min(basins_[cell.basin].rim, cell.ceiling) - cell.floor;
  }
  return depths * cell_size_ * cell_size_;
}

double Cavity::areaFor(const Proportions& prop) const {
  const auto admits = [&](const Cell& cell) {
    return cell.basin != kNoBasin && basins_[cell.basin].admits(prop);
  };
  return static_cast<double>(std::count_if(cells_.begin(), cells_.end(), admits)) * cell_size_ * cell_size_;
}

const Cavity::Cell& Cavity::cellAt(double x, double y) const {
  return cells_[static_cast<int>(y) * columns_ + static_cast<int>(x)];
}

/// Returns the column at a place that is measured in cells.
std::optional<Column> Cavity::columnAt(double x, double y) const {
  if (x < 0 || x >= columns_ || y < 0 || y >= rows_) return {};
  const Cell& cell = cellAt(x, y);
  if (cell.basin == kNoBasin) return {};
  return Column{&basins_[cell.basin], pointAt(x, y, cell.floor), cell.ceiling, cell.inset};
}

std::optional<Column> Cavity::columnAt(Vec3 point) const {
  const Vec3 offset = (point - corner_) / cell_size_;
  const double x = dot(offset, east_);
  const double y = dot(offset, north_);
  const std::optional<Column> column = columnAt(x, y);
  if (!column) return {};
  // A cell's floor is the highest point in it, so on a slope a thin prop may lie a little lower.
  const Cell& cell = cellAt(x, y);
  const double height = dot(point, up_);
  return height > cell.floor - cell.slack - cell_size_ / 2 && height < cell.ceiling ? column : std::nullopt;
}

std::vector<Column> Cavity::columns(double spacing) const {
  std::vector<Column> found;
  const double stride = spacing / cell_size_;
  const auto first_from = [&](int edge) { return static_cast<std::int64_t>(std::ceil(edge / stride - 0.5)); };
  const auto place_of = [&](std::int64_t index) { return (static_cast<double>(index) + 0.5) * stride; };
  for (int cell = 0; cell < std::ssize(cells_); ++cell) {
    if (cells_[cell].basin == kNoBasin) continue;
    safepoint();
    for (auto y = first_from(cell / columns_); y < first_from(cell / columns_ + 1); ++y) {
      for (auto x = first_from(cell % columns_); x < first_from(cell % columns_ + 1); ++x) {
        if (const auto column = columnAt(place_of(x), place_of(y))) found.push_back(*column);
      }
    }
  }
  return found;
}

}  // namespace jostle
