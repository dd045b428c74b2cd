// Builds the grid of reservations by a counting sort, afresh in every tick.
#include "school/avoidance/reservation_grid.h"

namespace jostle::school {
namespace {

/// Fewer reservations than this are copied sooner than other threads could start.
constexpr std::uint32_t kParallelReservations = 1024;
/// Neighbouring batches write to the same cache lines, so a few tasks each take a run of batches.
constexpr std::size_t kMaxCopyTasks = 16;
/// The share by which the arrays can grow in later ticks without being allocated again.
constexpr double kSpareSlots = 0.1;

}  // namespace

void ReservationBatch::spread(const BoundedReservation& bounded, const UniformGrid& grid, double reach) {
  const double across_x = bounded.high_x - bounded.low_x;
  const double across_z = bounded.high_z - bounded.low_z;
  if (std::max(across_x, across_z) < 2 * reach) {
    add(bounded, grid.cellOf({bounded.low_x + across_x / 2, 0, bounded.low_z + across_z / 2}));
    return;
  }
  const int columns = static_cast<int>(across_x / (2 * reach)) + 1;
  const int rows = static_cast<int>(across_z / (2 * reach)) + 1;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      add(bounded, grid.cellOf({bounded.low_x + across_x * (column + 0.5) / columns, 0,
                                bounded.low_z + across_z * (row + 0.5) / rows}));
    }
  }
}

std::uint32_t ReservationGrid::assignSlots(std::span<ReservationBatch> batches) {
  cell_end.assign(grid.cells(), 0);
  cell_start.resize(grid.cells());
  for (ReservationBatch& batch : batches) {
    JOSTLE_ASSERT(batch.places.size() == batch.entries.size());
    for (const std::uint32_t cell : batch.places) ++cell_end[cell];
  }
  std::uint32_t slots = 0;
  for (std::size_t row_start = 0; row_start < grid.cells(); row_start += grid.columns) {
    for (std::size_t cell = row_start; cell < row_start + grid.columns; ++cell) {
      cell_start[cell] = slots;
      slots += std::exchange(cell_end[cell], slots);
    }
    slots += (0 - slots) % DopBlock::kSize;  // rounds up to a whole block
  }
  for (ReservationBatch& batch : batches) {
    for (std::uint32_t& place : batch.places) place = cell_end[place]++;
  }
  return slots;
}

void ReservationGrid::copyIn(const ReservationBatch& batch) {
  for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
    const std::uint32_t later = batch.places[std::min(entry + 24, batch.places.size() - 1)];
    prefetch(batch.entries.data(), entry + 32);
    prefetch(reservations.data(), later);
    prefetch(dops[later / DopBlock::kSize].low.data(), 2 * (entry % Dop::kAxes));
    reservations[batch.places[entry]] = batch.entries[entry].reservation;
    setDop(batch.places[entry], batch.entries[entry].dop);
  }
}

void ReservationGrid::build(const UniformGrid& cells, double farthest, std::span<ReservationBatch> batches,
                            Workers& workers) {
  grid = cells;
  reach = farthest;
  const std::uint32_t slots = assignSlots(batches);
  renew(reservations, slots, kSpareSlots);
  renew(dops, slots / DopBlock::kSize, kSpareSlots);
  const std::size_t tasks = slots < kParallelReservations ? 1 : std::min(batches.size(), kMaxCopyTasks);
  workers.forEach(tasks, [&](std::size_t task) {
    for (std::size_t k = task * batches.size() / tasks; k < (task + 1) * batches.size() / tasks; ++k)
      copyIn(batches[k]);
  });
}

}  // namespace jostle::school
