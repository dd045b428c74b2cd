#include "school/claims.h"

namespace jostle::school {
namespace {

/// Fewer claims than this are filed sooner than other threads could start.
constexpr std::uint32_t kParallelClaims = 1024;

}  // namespace

void Batch::spread(const Stretch& stretch, const Lattice& lattice, double reach) {
  const double across_x = stretch.high_x - stretch.low_x;
  const double across_z = stretch.high_z - stretch.low_z;
  if (std::max(across_x, across_z) < 2 * reach) {
    add(stretch, lattice.cellOf({stretch.low_x + across_x / 2, 0, stretch.low_z + across_z / 2}));
    return;
  }
  const int columns = static_cast<int>(across_x / (2 * reach)) + 1;
  const int rows = static_cast<int>(across_z / (2 * reach)) + 1;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      add(stretch, lattice.cellOf({stretch.low_x + across_x * (column + 0.5) / columns, 0,
                                   stretch.low_z + across_z * (row + 0.5) / rows}));
    }
  }
}

void Claims::file(const Lattice& cells, double farthest, std::span<Batch> batches, Executor& pool) {
  lattice = cells;
  reach = farthest;
  cell_end.assign(lattice.cells(), 0);
  cell_start.resize(lattice.cells());
  for (Batch& batch : batches) {
    for (const std::uint32_t cell : batch.places) ++cell_end[cell];
  }
  std::uint32_t slots = 0;
  for (std::size_t row_start = 0; row_start < lattice.cells(); row_start += lattice.columns) {
    for (std::size_t cell = row_start; cell < row_start + lattice.columns; ++cell) {
      cell_start[cell] = slots;
      slots += std::exchange(cell_end[cell], slots);
    }
    slots += (0 - slots) % HullBlock::kSize;
  }
  for (Batch& batch : batches) {
    for (std::uint32_t& place : batch.places) place = cell_end[place]++;
  }

  renew(claims, slots, 0.1);
  renew(hulls, slots / HullBlock::kSize, 0.1);
  // Neighbouring batches write to the same cache lines, so each task takes a run of them.
  const std::size_t tasks = slots < kParallelClaims ? 1 : std::min<std::size_t>(batches.size(), 16);
  pool.forEach(tasks, [&](std::size_t task) {
    for (std::size_t k = task * batches.size() / tasks; k < (task + 1) * batches.size() / tasks; ++k) {
      const Batch& batch = batches[k];
      for (std::size_t entry = 0; entry < batch.entries.size(); ++entry) {
        const std::uint32_t later = batch.places[std::min(entry + 24, batch.places.size() - 1)];
        prefetch(batch.entries.data(), entry + 32);
        prefetch(claims.data(), later);
        prefetch(hulls[later / HullBlock::kSize].low.data(), 2 * (entry % Hull::kAxes));
        claims[batch.places[entry]] = batch.entries[entry].claim;
        reshape(batch.places[entry], batch.entries[entry].hull);
      }
    }
  });
}

}  // namespace jostle::school
