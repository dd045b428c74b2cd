// The troughs and crests of the artist's water, as a map that is cheap to read. Its cells are one fish long.
#pragma once

#include "base/aabb.h"
#include "school/state/surface_mesh.h"

namespace jostle::school {

/// The map at one time takes in this many spans before and after that time's own. That is most of the period
/// of an ocean wave, so swimmers keep under its troughs and do not bob with it.
inline constexpr std::int64_t kBandSpans = 6;
/// The map at one time depends on the surface up to this many seconds later.
inline constexpr double kBandLookAhead = (kBandSpans + 1) * kSpanSeconds;

/// The lowest and highest that the mesh comes in some area. If it is never there, `low` is above `high`.
struct SurfaceRange {
  float low = std::numeric_limits<float>::max();
  float high = -std::numeric_limits<float>::max();
  bool open = false;  ///< Some of the area is beyond the mesh's edge, for some of the time.

  [[nodiscard]] bool empty() const { return low > high; }
  void include(const SurfaceRange& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    open |= other.open;
  }
};

class SurfaceBands {
 public:
  SurfaceBands(WaterSurface surface, const Affine& inward);

  [[nodiscard]] const SurfaceMesh& mesh() const { return mesh_; }
  /// Returns the range in the cell that holds a point.
  [[nodiscard]] SurfaceRange at(Vec3 point, double time) const;
  /// Returns a range that holds those of all the cells under a box.
  [[nodiscard]] SurfaceRange over(const Aabb& box, double time) const;

 private:
  static constexpr int kTileCells = 16;  // along each side
  struct BandTile {
    SurfaceRange whole;
    std::array<SurfaceRange, std::size_t{kTileCells} * kTileCells> cells;
  };

  struct TileRange {
    std::int64_t first_column, first_row, last_column, last_row;

    [[nodiscard]] bool holds(std::int64_t column, std::int64_t row) const {
      return column >= first_column && column <= last_column && row >= first_row && row <= last_row;
    }
    [[nodiscard]] TileRange within(const TileRange& other) const {
      return {std::max(first_column, other.first_column), std::max(first_row, other.first_row),
              std::min(last_column, other.last_column), std::min(last_row, other.last_row)};
    }
  };

  static TileRange tilesUnder(const Aabb& box);
  /// Returns the column or row of the tile that holds a cell's.
  static std::int64_t tileOf(std::int64_t cell) { return (cell - (cell & (kTileCells - 1))) / kTileCells; }
  [[nodiscard]] BandTile sampleSpan(std::int64_t column, std::int64_t row, std::int64_t span) const;
  [[nodiscard]] BandTile joinSpans(std::int64_t column, std::int64_t row, std::int64_t middle) const;

  SurfaceMesh mesh_;
  TileRange reached_{};        // the mesh never comes to any other tile, so those need not be sampled
  LazyCache<BandTile> spans_;  // each holds for one span
  LazyCache<BandTile> bands_;  // each joins the spans round one
};

}  // namespace jostle::school
