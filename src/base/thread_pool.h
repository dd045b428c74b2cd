// Parallel loops on plain std::thread, so that no second TBB enters a host.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace jostle {

/// Workers live as long as the pool. One loop runs at a time.
class ThreadPool {
 public:
  /// `threads` counts the caller; 0 means every core.
  explicit ThreadPool(int threads = 0);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ThreadPool(ThreadPool&&) = delete;
  ThreadPool& operator=(ThreadPool&&) = delete;
  ~ThreadPool();

  [[nodiscard]] std::size_t threads() const { return helpers_ + 1; }

  /// Calls `job` with each index below `count`, starting them in order, and waits.
  /// Rethrows an exception from any of them.
  void forEach(std::size_t count, const std::function<void(std::size_t)>& job);

 private:
  void serve();
  void work();

  std::size_t helpers_;
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable done_;
  std::atomic<std::uint64_t> loops_ = 0;  // begun so far
  const std::function<void(std::size_t)>* job_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> busy_ = 0;
  bool closing_ = false;
  std::exception_ptr error_;
};

}  // namespace jostle
