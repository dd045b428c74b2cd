#include "base/fork.h"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace jostle {

std::uint64_t forkCount() {
  static std::uint64_t forks = 0;  // changes only in a child, while that has one thread
#ifndef _WIN32
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
#endif
  return forks;
}

}  // namespace jostle
