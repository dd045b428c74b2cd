// The map is made of tiles, each of which is worked out when a fish first comes to it. The mesh is sampled at
// the corners, edges and middle of each cell, twice in each span.
#include "school/state/surface_bands.h"

#include <numbers>

namespace jostle::school {
namespace {

constexpr int kSamplesInCell = 2;  // along each side
constexpr int kSamplesInSpan = 2;
/// Each of the two caches keeps up to 8,192 tiles of 3 kB.
constexpr std::size_t kTileBuckets = 2048;
constexpr std::size_t kTileWays = 4;
/// Where a box covers more of a tile's cells than this, the range of the whole tile stands in for theirs.
constexpr std::int64_t kMostCellsRead = 64;

std::int64_t bandCellOf(double coordinate) {
  constexpr double kFurthestCell = 1e15;
  const double bounded = std::clamp(coordinate, -kFurthestCell, kFurthestCell);
  const auto cell = static_cast<std::int64_t>(bounded);
  return cell - (static_cast<double>(cell) > bounded ? 1 : 0);
}

}  // namespace

SurfaceBands::SurfaceBands(WaterSurface surface, const Affine& inward)
    : mesh_(std::move(surface), inward), spans_(kTileBuckets, kTileWays), bands_(kTileBuckets, kTileWays) {
  // A cell is sampled at its far edges too, so the mesh shows in the cells beside its own.
  reached_ = tilesUnder(grown(mesh_.bounds(), 1));
}

SurfaceBands::TileRange SurfaceBands::tilesUnder(const Aabb& box) {
  return {tileOf(bandCellOf(box.low.x)), tileOf(bandCellOf(box.low.z)), tileOf(bandCellOf(box.high.x)),
          tileOf(bandCellOf(box.high.z))};
}

SurfaceBands::BandTile SurfaceBands::sampleSpan(std::int64_t column, std::int64_t row,
                                                std::int64_t span) const {
  constexpr int kSide = kTileCells * kSamplesInCell + 1;
  std::array<double, std::size_t{kSide} * kSide> heights{};
  std::array<SurfaceRange, heights.size()> ranges;
  const Vec3 corner = Vec3{static_cast<double>(column), 0, static_cast<double>(row)} * kTileCells;
  // The moments shift from span to span, or a wave whose period fitted them would seem to stand still.
  const double turns = static_cast<double>(span) * std::numbers::phi;
  for (int moment = 0; moment < kSamplesInSpan; ++moment) {
    const double share = (moment + turns - std::floor(turns)) / kSamplesInSpan;
    mesh_.sample({corner, 1.0 / kSamplesInCell, kSide, heights},
                 (static_cast<double>(span) + share) * kSpanSeconds);
    for (std::size_t k = 0; k < heights.size(); ++k) {
      const auto height = static_cast<float>(heights[k]);
      ranges[k].include(heights[k] == -kInfinity ? SurfaceRange{.open = true} : SurfaceRange{height, height});
    }
  }

  BandTile tile;
  for (int cell = 0; cell < kTileCells * kTileCells; ++cell) {
    const int first = (cell / kTileCells * kSide + cell % kTileCells) * kSamplesInCell;
    SurfaceRange range;
    for (int down = 0; down <= kSamplesInCell; ++down) {
      for (int along = 0; along <= kSamplesInCell; ++along)
        range.include(ranges[first + down * kSide + along]);
    }
    tile.cells[cell] = range;
    tile.whole.include(range);
  }
  return tile;
}

SurfaceBands::BandTile SurfaceBands::joinSpans(std::int64_t column, std::int64_t row,
                                               std::int64_t middle) const {
  const auto spanAfter = [&](std::int64_t spans) {
    return mesh_.spanAt(static_cast<double>(middle + spans) * kSpanSeconds);
  };
  BandTile tile;
  const auto join = [&](const BandTile& part) {
    tile.whole.include(part.whole);
    for (std::size_t cell = 0; cell < tile.cells.size(); ++cell) tile.cells[cell].include(part.cells[cell]);
  };
  for (std::int64_t span = spanAfter(-kBandSpans); span <= spanAfter(kBandSpans); ++span)
    spans_.read(
        {column, row, span}, [&] { return sampleSpan(column, row, span); }, join);
  return tile;
}

SurfaceRange SurfaceBands::at(Vec3 point, double time) const {
  const std::int64_t x = bandCellOf(point.x);
  const std::int64_t z = bandCellOf(point.z);
  if (!reached_.holds(tileOf(x), tileOf(z))) return {.open = true};
  const std::int64_t span = mesh_.spanAt(time, kBandSpans);
  return bands_.read(
      {tileOf(x), tileOf(z), span}, [&] { return joinSpans(tileOf(x), tileOf(z), span); },
      [&](const BandTile& tile) {
        return tile.cells[(z & (kTileCells - 1)) * kTileCells + (x & (kTileCells - 1))];
      });
}

SurfaceRange SurfaceBands::over(const Aabb& box, double time) const {
  const std::int64_t span = mesh_.spanAt(time, kBandSpans);
  const std::int64_t low_x = bandCellOf(box.low.x);
  const std::int64_t low_z = bandCellOf(box.low.z);
  const std::int64_t high_x = bandCellOf(box.high.x);
  const std::int64_t high_z = bandCellOf(box.high.z);
  SurfaceRange range{.open = !reached_.holds(tileOf(low_x), tileOf(low_z)) ||
                             !reached_.holds(tileOf(high_x), tileOf(high_z))};
  const TileRange tiles = reached_.within(tilesUnder(box));
  for (std::int64_t row = tiles.first_row; row <= tiles.last_row; ++row) {
    for (std::int64_t column = tiles.first_column; column <= tiles.last_column; ++column) {
      const std::int64_t first_x = std::max<std::int64_t>(low_x - column * kTileCells, 0);
      const std::int64_t first_z = std::max<std::int64_t>(low_z - row * kTileCells, 0);
      const std::int64_t end_x = std::min<std::int64_t>(high_x - column * kTileCells + 1, kTileCells);
      const std::int64_t end_z = std::min<std::int64_t>(high_z - row * kTileCells + 1, kTileCells);
      const auto include = [&](const BandTile& tile) {
        if ((end_x - first_x) * (end_z - first_z) > kMostCellsRead) return range.include(tile.whole);
        for (std::int64_t z = first_z; z < end_z; ++z) {
          for (std::int64_t x = first_x; x < end_x; ++x) range.include(tile.cells[z * kTileCells + x]);
        }
      };
      bands_.read(
          {column, row, span}, [&] { return joinSpans(column, row, span); }, include);
    }
  }
  return range;
}

}  // namespace jostle::school
