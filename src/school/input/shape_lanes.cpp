// The lanes of a layer are the contours of the distance from its outline. They are evenly spaced, so fish
// that swim along them at a steady speed stay evenly spread.
//
// Crossing a hole adds nothing to that distance. All the lanes of a ring therefore run the same way round,
// where the plain distance would turn the inner half against the outer. The distance is found by Zhao's fast
// sweeping, and its contours by marching squares.
#include "school/input/shape_lanes.h"

#include "base/safepoint.h"
#include "school/state/heading.h"

namespace jostle::school {
namespace {

/// Sweeping stops when no distance falls by more than this many cells.
constexpr double kSettledCells = 1e-3;
/// The outline lies at a depth of a half, and the middle of a lone cell at 0.7. The first lane runs between.
constexpr double kFirstLaneDepth = 0.65;
/// An inner loop whose area is less than this many cells for each of its length is only noise on a ridge.
constexpr double kLeastLoopWidth = 0.5;
/// The bend of a lane is measured between chords of this many lengths, since a fish cuts smaller corners.
constexpr double kBendChord = 2;
constexpr int kLeastLaneEdges = 8;

/// The distances of the cells of one layer from its outline, in cells.
class LayerDepths {
 public:
  LayerDepths(const Voxels& voxels, int y)
      : columns_(voxels.counts[0]),
        rows_(voxels.counts[2]),
        solid_(&voxels.solid[voxels.index(0, y, 0)], voxels.index(0, 1, 0)),
        depths_(solid_.size()) {
    for (int z = 1; z + 1 < rows_; ++z)
      std::fill_n(&depths_[z * columns_ + 1], columns_ - 2, columns_ + rows_);
    for (bool falling = true; falling;) {
      falling = false;
      for (int way = 0; way < 4; ++way) falling |= sweep(way % 2 == 1, way / 2 == 1);
    }
  }

  [[nodiscard]] double deepest() const { return *std::ranges::max_element(depths_); }

  /// Returns the closed contours at a depth, in cells. Each has the deeper side on its left.
  [[nodiscard]] std::vector<std::vector<Vec3>> contours(double depth) const {
    std::vector<std::vector<Vec3>> loops;
    std::vector<bool> traced(depths_.size());
    for (int cell = 0; cell + 1 < columns_ * rows_; ++cell) {
      if (depths_[cell] > depth && depths_[cell + 1] <= depth && !traced[cell])
        loops.push_back(trace(cell, depth, traced));
    }
    return loops;
  }

 private:
  /// Returns whether any distance fell.
  bool sweep(bool leftward, bool upward) {
    bool fell = false;
    for (int row = 1; row + 1 < rows_; ++row) {
      for (int column = 1; column + 1 < columns_; ++column) {
        const int cell =
            (upward ? rows_ - 1 - row : row) * columns_ + (leftward ? columns_ - 1 - column : column);
        const double a = std::min(depths_[cell - 1], depths_[cell + 1]);
        const double b = std::min(depths_[cell - columns_], depths_[cell + columns_]);
        double depth = std::min(a, b);
        if (solid_[cell] != 0)
          depth = std::abs(a - b) >= 1 ? depth + 1 : (a + b + std::sqrt(2 - (a - b) * (a - b))) / 2;
        fell |= depth < depths_[cell] - kSettledCells;
        depths_[cell] = std::min(depths_[cell], depth);
      }
    }
    return fell;
  }

  /// Walks round the deep cells, from the +X side of `first`, and marks each cell whose +X side it passes.
  std::vector<Vec3> trace(int first, double depth, std::vector<bool>& traced) const {
    // Each of these ways is a quarter turn to the left of the one before.
    const std::array<int, 4> steps{1, -columns_, -1, columns_};
    const auto placeOf = [&](int cell) {
      const int row = cell / columns_;
      return Vec3{1.0 * (cell % columns_), 0, 1.0 * row};
    };
    std::vector<Vec3> loop;
    int cell = first;
    int out = 0;  // the way from the cell to its shallow neighbour
    while (loop.empty() || cell != first || out != 0) {
      const int shallow = cell + steps[out];
      const int ahead = steps[(out + 1) % 4];
      if (out == 0) traced[cell] = true;
      loop.push_back(lerp(placeOf(cell), placeOf(shallow),
                          (depths_[cell] - depth) / (depths_[cell] - depths_[shallow])));
      if (depths_[shallow + ahead] > depth) {
        cell = shallow + ahead;
        out = (out + 3) % 4;
      } else if (depths_[cell + ahead] > depth) {
        cell += ahead;
      } else {
        out = (out + 1) % 4;
      }
    }
    return loop;
  }

  int columns_;
  int rows_;
  std::span<const std::uint8_t> solid_;
  std::vector<double> depths_;
};

/// Rounds off the steps that the cells leave in a loop.
std::vector<Vec3> smoothedLoop(const std::vector<Vec3>& loop) {
  const std::size_t count = loop.size();
  std::vector<Vec3> result(count);
  for (std::size_t k = 0; k < count; ++k)
    result[k] = (loop[(k + count - 1) % count] + loop[k] * 2 + loop[(k + 1) % count]) / 4;
  return result;
}

bool isSliver(const std::vector<Vec3>& loop) {
  double area = 0;
  double perimeter = 0;
  for (std::size_t k = 0; k < loop.size(); ++k) {
    const Vec3 next = loop[(k + 1) % loop.size()];
    area += cross(loop[k], next).y / 2;
    perimeter += length(next - loop[k]);
  }
  return std::abs(area) < kLeastLoopWidth * perimeter;
}

double tightestBend(const Lane& lane) {
  const double chord = std::min(kBendChord, lane.length / kLeastLaneEdges);
  const double step = chord / lane.length;
  double sharpest = 1e-9;
  for (std::size_t k = 0; k < lane.points.size(); ++k) {
    const double lap = static_cast<double>(k) / static_cast<double>(lane.points.size() - 1);
    const Vec3 here = lane.at(lap);
    sharpest =
        std::max(sharpest, std::abs(yawBetween(here - lane.at(lap - step), lane.at(lap + step) - here)));
  }
  return chord / sharpest;
}

/// Turns a loop in layer `y`, which is measured in cells, into a lane with evenly spaced points.
LayerLane laneAlong(const std::vector<Vec3>& loop, const Voxels& voxels, int y) {
  Keys<Vec3> line;  // each "time" is a distance along the loop
  Vec3 middle;
  for (const Vec3 point : loop) middle += point / static_cast<double>(loop.size());
  for (std::size_t k = 0; k <= loop.size(); ++k) {
    const Vec3 point = (loop[k % loop.size()] - middle) * voxels.cell;
    line.times.push_back(k == 0 ? 0 : line.times.back() + length(point - line.values.back()));
    line.values.push_back(point);
  }
  Lane lane;
  lane.length = line.times.back();
  const int edges = std::max(kLeastLaneEdges, static_cast<int>(lane.length / voxels.cell));
  for (int k = 0; k <= edges; ++k) {
    const Vec3 point = valueAt(line, lane.length * (k % edges) / edges);
    lane.points.push_back({static_cast<float>(point.x), static_cast<float>(point.z)});
  }
  lane.bend = tightestBend(lane);
  return {std::move(lane), voxels.centreOf({middle.x, 1.0 * y, middle.z})};
}

}  // namespace

std::vector<LayerLane> traceLanes(const Voxels& voxels) {
  std::vector<LayerLane> lanes;
  for (int y = 0; y < voxels.counts[1]; ++y) {
    const LayerDepths depths(voxels, y);
    const double deepest = depths.deepest();
    for (int band = 0; band + kFirstLaneDepth < deepest; ++band) {
      safepoint();
      for (const std::vector<Vec3>& loop : depths.contours(band + kFirstLaneDepth)) {
        if (band == 0 || !isSliver(loop)) lanes.push_back(laneAlong(smoothedLoop(loop), voxels, y));
      }
    }
  }
  return lanes;
}

}  // namespace jostle::school
