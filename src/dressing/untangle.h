// The shortest way clear for things that overlap.
#pragma once

#include "scene/transaction.h"

namespace jostle {

/// Moves each group that overlaps something clear, smallest first. Returns the indices of those now clear.
std::vector<std::size_t> untangle(Transaction& transaction, std::span<const Group> groups,
                                  const Progress& progress);

}  // namespace jostle
