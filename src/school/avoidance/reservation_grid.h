// The broad phase between fish: reservations sorted into the cells of a loose uniform grid. It is loose in
// that a reservation may stick out of its cell by a known reach, and a search is widened by as much.
#pragma once

#include "school/avoidance/reservation.h"
#include "school/state/buffer.h"
#include "school/state/prefetch.h"
#include "school/state/uniform_grid.h"
#include "school/state/workers.h"

namespace jostle::school {

/// The reservations that one task has gathered for the grid. Threads fill batches side by side, so each batch
/// has cache lines of its own.
struct alignas(128) ReservationBatch {
  struct BatchEntry {
    Dop dop;
    Reservation reservation;
  };
  std::vector<BatchEntry> entries;
  /// Holds the cell of each entry until the grid is built, and its slot in the grid afterwards.
  std::vector<std::uint32_t> places;

  void clear() {
    entries.clear();
    places.clear();
  }
  void add(const BoundedReservation& bounded, std::uint32_t cell) {
    prefetch(entries.data(), entries.size() + 16);
    entries.push_back({bounded.dop, bounded.reservation});
    places.push_back(cell);
  }
  /// Adds a reservation of any size, in as many cells as it takes to have all of it within `reach` of one.
  void spread(const BoundedReservation& bounded, const UniformGrid& grid, double reach);
};

/// Starts to fetch the knots of a reservation's window.
inline void prefetchKnots(const Knot* knots, const Reservation& reservation) {
  prefetch(knots, reservation.first_knot + kWindowSegments * reservation.window, kWindowSegments + 1);
}

struct ReservationGrid {
  /// Replaces all reservations. Seen from above, none may extend further than `farthest` from its cell.
  void build(const UniformGrid& cells, double farthest, std::span<ReservationBatch> batches,
             Workers& workers);
  void setDop(std::uint32_t slot, const Dop& dop) {
    dops[slot / DopBlock::kSize].set(slot % DopBlock::kSize, dop);
  }

  UniformGrid grid;
  double reach = 0;
  // Each cell has a range of slots in the two arrays below. Each row of the grid starts a new block of
  // bounds, so that no thread reads a block which another is writing.
  std::vector<std::uint32_t> cell_start;
  std::vector<std::uint32_t> cell_end;
  Buffer<Reservation> reservations;
  Buffer<DopBlock> dops;

 private:
  /// Gives each entry its slot, and returns the number of slots.
  std::uint32_t assignSlots(std::span<ReservationBatch> batches);
  void copyIn(const ReservationBatch& batch);
};

}  // namespace jostle::school
