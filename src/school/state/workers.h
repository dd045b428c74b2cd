// The threads of one school. Every call on the school, and all the work nested in it, keeps to their limit.
#pragma once

#include "base/executor.h"
#include "base/safepoint.h"

namespace jostle::school {

/// A large school shares out its ticks, and keeps its threads from call to call. A small one runs its ticks
/// on the calling thread, and starts others only for a call that builds the tree of a large obstacle.
class Workers {
 public:
  Workers(std::size_t fish, int limit) : limit_(limit), shares_ticks_(fish >= kParallelFish), kept_(limit) {}

  /// While a scope lives, the parallel loops of the rest of the engine run on this school's threads.
  class CallScope {
   public:
    explicit CallScope(Workers& workers)
        : for_this_call_(workers.limit_), scope_(workers.shares_ticks_ ? workers.kept_ : for_this_call_) {}

   private:
    Executor for_this_call_;
    Executor::Scope scope_;
  };

  /// Returns how many threads share a loop of forEach.
  [[nodiscard]] std::size_t threads() const { return shares_ticks_ ? kept_.threads() : 1; }

  /// Calls `job` with each index below `count`, starting the calls in order, and waits for them all.
  void forEach(std::size_t count, const Executor::Job& job) {
    if (shares_ticks_) return kept_.forEach(count, job);
    for (std::size_t index = 0; index < count; ++index) {
      safepoint();
      job(index);
    }
  }

  /// Does the same for jobs too small to share out singly. One thread runs each `batch` of them, in order.
  template <class Job>
  void forEachInBatches(std::size_t count, std::size_t batch, const Job& job) {
    forEach((count + batch - 1) / batch, [&](std::size_t task) {
      const std::size_t end = std::min(count, (task + 1) * batch);
      for (std::size_t index = task * batch; index < end; ++index) job(index);
    });
  }

 private:
  /// Below this many fish, waking other threads costs more than it saves.
  static constexpr std::size_t kParallelFish = 256;

  int limit_;
  bool shares_ticks_;
  Executor kept_;
};

}  // namespace jostle::school
