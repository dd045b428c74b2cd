// Tells a forked child from its parent. A child has only the thread that forked, so it must never wait for
// another of its parent's threads, nor join one, nor destroy a condition variable that one was waiting on.
#pragma once

#include <cstdint>

namespace jostle {

/// Returns how many forks lie between this process and the one that loaded the engine. Whatever owns a thread
/// notes this number. If it differs later, the thread is gone, and all that it shares must be leaked.
std::uint32_t forkGeneration();

}  // namespace jostle
