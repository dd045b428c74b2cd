// The lock by which calls from several threads take turns.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "base/assert.h"
#include "jostle/types.h"

namespace jostle {

/// A mutex that refuses the thread which holds it. A user's callback that called the object at work would
/// otherwise freeze its host for good.
class TurnLock {
 public:
  void lock() {
    if (isMine()) throw InputError("a callback must not call the scene that is calling it");
    wait();
  }
  /// Takes the lock and never throws. The caller vouches that this thread does not hold it.
  void wait() {
    JOSTLE_ASSERT(!isMine());
    mutex_.lock();
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }
  /// Takes the lock if it is free, and returns whether it did. The caller vouches as for `wait`.
  bool tryLock() {
    JOSTLE_ASSERT(!isMine());
    if (!mutex_.try_lock()) return false;
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    return true;
  }
  void unlock() {
    holder_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }
  [[nodiscard]] bool isMine() const {
    return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

 private:
  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

}  // namespace jostle
