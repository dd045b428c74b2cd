// Claims filed on a lattice, to find those that are in the way of a stretch.
#pragma once

#include "base/executor.h"
#include "school/avoidance/reservation.h"
#include "school/state/buffer.h"
#include "school/state/prefetch.h"
#include "school/state/uniform_grid.h"

namespace jostle::school {

/// The claims that one task has gathered. Batches are filled side by side, so each has its own cache lines.
struct alignas(128) ReservationBatch {
  struct BatchEntry {
    Dop dop;
    Reservation reservation;
  };
  std::vector<BatchEntry> entries;
  /// For each entry, its cell; once it is filed, its slot.
  std::vector<std::uint32_t> places;

  void clear() {
    entries.clear();
    places.clear();
  }
  void add(const BoundedReservation& window, std::uint32_t cell) {
    prefetch(entries.data(), entries.size() + 16);
    entries.push_back({window.dop, window.reservation});
    places.push_back(cell);
  }
  /// Adds it under as many cells as it takes to keep all of it within `reach` of one of their points.
  void spread(const BoundedReservation& window, const UniformGrid& grid, double reach);
};

inline void prefetchKnots(const Knot* knots, const Reservation& reservation) {
  prefetch(knots, reservation.first_knot + kWindowSegments * reservation.window, kWindowSegments + 1);
}

struct ReservationGrid {
  /// Replaces all claims. Seen from above, none may extend further than `farthest` from its cell.
  void file(const UniformGrid& cells, double farthest, std::span<ReservationBatch> batches, Executor& pool);
  void reshape(std::uint32_t slot, const Dop& dop) {
    dops[slot / DopBlock::kSize].set(slot % DopBlock::kSize, dop);
  }

  UniformGrid grid;
  double reach = 0;
  // Sorted by cell. No block spans two rows, so no thread reads one that another is writing.
  std::vector<std::uint32_t> cell_start;
  std::vector<std::uint32_t> cell_end;
  Buffer<Reservation> reservations;
  Buffer<DopBlock> dops;
};

}  // namespace jostle::school
