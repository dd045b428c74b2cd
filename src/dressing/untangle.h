// Untangling: moves groups that overlap things the shortest way clear. Separate and settle both begin with
// it.
#pragma once

#include "dressing/attempt.h"

namespace jostle {

/// Moves each group that overlaps something clear, smallest first, together with those of the groups that it
/// carries. Returns the indices of those now clear. The others have not moved.
std::vector<std::size_t> untangle(Transaction& transaction, std::span<const Group> groups,
                                  const Progress& progress, Reasons<std::size_t>* reasons = nullptr);

}  // namespace jostle
