// Work on a shared mesh that is done once, by whichever thread first needs it.
#pragma once

#include <atomic>

#include "jostle/turn_lock.h"

namespace jostle {

/// A job must reach no safepoint, since other threads may be waiting for it. One that throws is run again by
/// the next caller, which std::call_once does not manage on every system.
class Once {
 public:
  [[nodiscard]] bool isDone() const { return done_.load(std::memory_order_acquire); }

  /// Returns when the job has been done, by this thread or by another.
  template <class Job>
  void run(const Job& job) {
    if (!isDone()) runUnder(std::unique_lock(mutex_), job);
  }

  /// Does the job, unless another thread is doing it or has done it.
  template <class Job>
  void offer(const Job& job) {
    if (mutex_.tryLock()) runUnder(std::unique_lock(mutex_, std::adopt_lock), job);
  }

  /// Waits for a thread that is doing the job, which may yet fail.
  void waitForOthers() {
    if (!isDone()) const std::lock_guard lock(mutex_);
  }

 private:
  template <class Job>
  void runUnder(const std::unique_lock<TurnLock>& /*lock*/, const Job& job) {
    if (isDone()) return;
    job();
    done_.store(true, std::memory_order_release);
  }

  TurnLock mutex_{"mesh"};
  std::atomic<bool> done_ = false;
};

}  // namespace jostle
