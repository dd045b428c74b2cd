// The lock by which calls from several threads take turns.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <thread>

namespace jostle {

/// A mutex that throws InputError where a plain one would freeze its host for good: on the thread that holds
/// it already, and in a child that was forked while another thread held it.
class TurnLock {
 public:
  /// `owner` is the word for what it guards, such as "scene".
  explicit TurnLock(const char* owner) : owner_(owner), mutex_() {}
  TurnLock(const TurnLock&) = delete;
  TurnLock& operator=(const TurnLock&) = delete;
  TurnLock(TurnLock&&) = delete;
  TurnLock& operator=(TurnLock&&) = delete;
  ~TurnLock();

  /// A call that waits here goes on reporting its progress, and can be cancelled.
  void lock();
  /// Takes the lock if it comes free within `patience`, and returns whether it did.
  [[nodiscard]] bool tryLock(std::chrono::microseconds patience = {});
  /// Takes the lock and never throws. The caller vouches that it is neither this thread's nor orphaned.
  void wait();
  void unlock();

  [[nodiscard]] bool isMine() const {
    return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }
  /// Returns true if it was in use when this process was forked. What it guards may then be half changed.
  [[nodiscard]] bool isOrphaned() const;

 private:
  void countUser();

  const char* owner_;
  /// The low half counts the threads that hold it or wait for it. The high half tells their process.
  std::atomic<std::uint64_t> users_ = 0;
  std::atomic<std::thread::id> holder_;
  union {  // so that an orphaned one is not destroyed, which might wait for a thread that is gone
    std::timed_mutex mutex_;
  };
};

}  // namespace jostle
