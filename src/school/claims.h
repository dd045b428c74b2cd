// Claims filed on a lattice, to find those that are in the way of a stretch.
#pragma once

#include "base/executor.h"
#include "school/buffer.h"
#include "school/claim.h"
#include "school/lattice.h"
#include "school/prefetch.h"

namespace jostle::school {

/// The claims that one task has gathered. Batches are filled side by side, so each has its own cache lines.
struct alignas(128) Batch {
  struct Entry {
    Hull hull;
    Claim claim;
  };
  std::vector<Entry> entries;
  /// For each entry, its cell; once it is filed, its slot.
  std::vector<std::uint32_t> places;

  void clear() {
    entries.clear();
    places.clear();
  }
  void add(const Stretch& stretch, std::uint32_t cell) {
    prefetch(entries.data(), entries.size() + 16);
    entries.push_back({stretch.hull, stretch.claim});
    places.push_back(cell);
  }
  /// Adds it under as many cells as it takes to keep all of it within `reach` of one of their points.
  void spread(const Stretch& stretch, const Lattice& lattice, double reach);
};

inline void prefetchKnots(const Knot* knots, const Claim& claim) {
  prefetch(knots, claim.first_knot + kStretchLegs * claim.stretch, kStretchLegs + 1);
}

struct Claims {
  /// Replaces all claims. Seen from above, none may extend further than `farthest` from its cell.
  void file(const Lattice& cells, double farthest, std::span<Batch> batches, Executor& pool);
  void reshape(std::uint32_t slot, const Hull& hull) {
    hulls[slot / HullBlock::kSize].set(slot % HullBlock::kSize, hull);
  }

  Lattice lattice;
  double reach = 0;
  // Sorted by cell. No block spans two rows, so no thread reads one that another is writing.
  std::vector<std::uint32_t> cell_start;
  std::vector<std::uint32_t> cell_end;
  Buffer<Claim> claims;
  Buffer<HullBlock> hulls;
};

}  // namespace jostle::school
