#pragma once

#include "base/thread_pool.h"
#include "school/tick.h"

namespace jostle::school {

/// Each reads the keys at its own start time and no later, so an edit leaves earlier ticks as they are.
Tick firstTick(const Rules& rules, ThreadPool& pool);
Tick nextTick(const Rules& rules, const Tick& last, ThreadPool& pool);

}  // namespace jostle::school
