#include "school/avoidance/reservation_grid.h"

namespace jostle::school {
namespace {

/// Fewer claims than this are filed sooner than other threads could start.
constexpr std::uint32_t kParallelClaims = 1024;

}  // namespace

void ReservationBatch::spread(const BoundedReservation& window, const UniformGrid& grid, double reach) {
  const double across_x = window.high_x - window.low_x;
  const double across_z = window.high_z - window.low_z;
  if (std::max(across_x, across_z) < 2 * reach) {
    add(window, grid.cellOf({window.low_x + across_x / 2, 0, window.low_z + across_z / 2}));
    return;
  }
  const int columns = static_cast<int>(across_x / (2 * reach)) + 1;
  const int rows = static_cast<int>(across_z / (2 * reach)) + 1;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      add(window, grid.cellOf({window.low_x + across_x * (column + 0.5) / columns, 0,
                               window.low_z + across_z * (row + 0.5) / rows}));
    }
  }
}

void ReservationGrid::file(const UniformGrid& cells, double farthest, std::span<ReservationBatch> batches,
                           Executor& pool) {
  grid = cells;
  reach = farthest;
  cell_end.assign(grid.cells(), 0);
  cell_start.resize(grid.cells());
  for (ReservationBatch& batch : batches) {
    for (const std::uint32_t cell : batch.places) ++cell_end[cell];
  }
  std::uint32_t slots = 0;
  for (std::size_t row_start = 0; row_start < grid.cells(); row_start += grid.columns) {
    for (std::size_t cell = row_start; cell < row_start + grid.columns; ++cell) {
      cell_start[cell] = slots;
      slots += std::exchange(cell_end[cell], slots);
    }
    slots += (0 - slots) % DopBlock::kSize;
  }
  for (ReservationBatch& batch : batches) {
    for (std::uint32_t& place : batch.places) place = cell_end[place]++;
  }

  renew(reservations, slots, 0.1);
  renew(dops, slots / DopBlock::kSize, 0.1);
  // Neighbouring batches write to the same cache lines, so each task takes a run of them.
  const std::size_t tasks = slots < kParallelClaims ? 1 : std::min<std::size_t>(batches.size(), 16);
  pool.forEach(tasks, [&](std::size_t task) {
    for (std::size_t k = task * batches.size() / tasks; k < (task + 1) * batches.size() / tasks; ++k) {
      const ReservationBatch& batch = batches[k];
      for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
        const std::uint32_t later = batch.places[std::min(entry + 24, batch.places.size() - 1)];
        prefetch(batch.entries.data(), entry + 32);
        prefetch(reservations.data(), later);
        prefetch(dops[later / DopBlock::kSize].low.data(), 2 * (entry % Dop::kAxes));
        reservations[batch.places[entry]] = batch.entries[entry].reservation;
        reshape(batch.places[entry], batch.entries[entry].dop);
      }
    }
  });
}

}  // namespace jostle::school
