// Telling that the process has forked. A child has all of its parent's memory, but only one of its threads.
#pragma once

#include <cstdint>

namespace jostle {

/// Returns a number that is higher in a forked child than it was in its parent.
std::uint64_t forkCount();

}  // namespace jostle
