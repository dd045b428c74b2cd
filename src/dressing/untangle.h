// Untangling: moves groups that overlap things the shortest way clear. Separate and settle both begin with
// it.
#pragma once

#include "scene/transaction.h"

namespace jostle {

/// Moves each group that overlaps something clear, smallest first. Returns the indices of those now clear.
std::vector<std::size_t> untangle(Transaction& transaction, std::span<const Group> groups,
                                  const Progress& progress);

}  // namespace jostle
