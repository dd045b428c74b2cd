// The one way in which the engine uses threads. It runs on plain std::thread, so no second TBB enters a host.
//
// Each public call makes the executor of its scene or school the current one. Every parallel loop beneath
// that call, however deeply it is nested, then shares that executor's threads and keeps to its limit.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace jostle {

/// Starts its worker threads when a loop first needs them, and stops them when it is destroyed.
class Executor {
 public:
  using Job = std::function<void(std::size_t)>;

  /// Makes an executor the current one on this thread, for as long as the scope lives.
  class Scope {
   public:
    explicit Scope(Executor& executor);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    Scope(Scope&&) = delete;
    Scope& operator=(Scope&&) = delete;
    ~Scope();

   private:
    Executor* previous_;
  };

  /// `threads` counts the calling thread, and 0 means one for each core.
  explicit Executor(int threads = 0);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  Executor(Executor&&) = delete;
  Executor& operator=(Executor&&) = delete;
  ~Executor();

  [[nodiscard]] std::size_t threads() const { return most_workers_ + 1; }

  /// Calls `job` with each index below `count`, starting the calls in order, and waits for them all. It
  /// rethrows an exception from any of them. A job may run a loop of its own, whose jobs must never wait.
  void forEach(std::size_t count, const Job& job);

  /// Locks a mutex. While another thread holds it, this one helps with the current executor's nested loops,
  /// since the holder is probably running one.
  static std::unique_lock<std::mutex> lockAndHelp(std::mutex& mutex);

 private:
  struct Loop;

  [[nodiscard]] Loop* findWork(bool nested_only) const;
  void join(Loop& loop, std::unique_lock<std::mutex>& lock);
  void runJobs(Loop& loop);
  void serve();

  std::size_t most_workers_;
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_workers_;
  std::condition_variable wake_callers_;
  std::vector<Loop*> open_loops_;  // outermost first
  std::atomic<std::uint64_t> loops_begun_ = 0;
  bool closing_ = false;
};

/// Runs a loop on the current executor, or on this thread alone if there is none.
void parallelFor(std::size_t count, const Executor::Job& job);

}  // namespace jostle
