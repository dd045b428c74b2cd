#include "base/fork.h"

#include <atomic>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace jostle {
namespace {

std::atomic<std::uint32_t> forks_so_far = 0;

#ifndef _WIN32
[[maybe_unused]] const int kCountsForks = pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });
#endif

}  // namespace

std::uint32_t forkGeneration() { return forks_so_far.load(std::memory_order_relaxed); }

}  // namespace jostle
