// The one way in which the engine uses threads. It runs on plain std::thread, so no second TBB enters a host.
//
// Each public call makes the executor of its scene or school the current one. Every parallel loop beneath
// that call, however deeply it is nested, then shares that executor's threads and keeps to its limit.
#pragma once

#include <functional>
#include <memory>

#include "base/scoped_value.h"

namespace jostle {

/// Starts its worker threads when a loop first needs them, and stops them when it is destroyed. In a
/// forked child, where they are gone, it starts new ones.
class Executor {
 public:
  using Job = std::function<void(std::size_t)>;

  /// Makes an executor the current one on this thread, for as long as the scope lives.
  class Scope : ScopedValue<Executor*> {
   public:
    explicit Scope(Executor& executor);
  };

  /// `threads` counts the calling thread, and 0 means one for each core.
  explicit Executor(int threads = 0);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  Executor(Executor&&) = delete;
  Executor& operator=(Executor&&) = delete;
  ~Executor();

  [[nodiscard]] std::size_t threads() const { return most_workers_ + 1; }

  /// Calls `job` with each index below `count`, starting the calls in order, and waits for them all. A job
  /// may run a loop of its own, whose jobs must never wait.
  ///
  /// There is a safepoint before each job, and the caller comes to more while it waits. The first exception
  /// from a job or a safepoint stops the other jobs at their next safepoints, and is then rethrown.
  void forEach(std::size_t count, const Job& job);

 private:
  class Pool;

  /// Lets go of a pool whose threads were left behind by a fork. It cannot be stopped, so it is leaked.
  void forgetOrphanedPool();

  std::size_t most_workers_;
  std::unique_ptr<Pool> pool_;  // null until a loop needs it
};

/// Runs a loop on the current executor, or on this thread alone if there is none.
void parallelFor(std::size_t count, const Executor::Job& job);

}  // namespace jostle
