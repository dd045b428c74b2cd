// Settling, as a step of a larger call.
#pragma once

#include "jostle/dressing.h"
#include "scene/transaction.h"

namespace jostle {

/// Does all that settleGroups() does but commit. The groups that are left are where they were before this
/// call. `other_props` stand still, and nothing beds into them.
std::vector<std::size_t> settleWithin(Transaction& transaction, std::span<const Group> groups,
                                      const SettleOptions& options, const Progress& progress,
                                      Reasons<std::size_t>* reasons = nullptr,
                                      std::span<const ObjectId> other_props = {});

}  // namespace jostle
