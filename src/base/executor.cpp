#include "base/executor.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include "base/assert.h"

namespace jostle {
namespace {

/// Waking a thread takes about as long as a short loop runs, so a thread spins for this long before it
/// sleeps.
constexpr std::chrono::microseconds kSpinTime{300};

/// A thread that waits for a mutex looks for a nested loop this often.
constexpr std::chrono::microseconds kHelpInterval{100};

thread_local Executor* current_executor = nullptr;

/// Takes the lock as soon as `ready` returns true, or else when it is time to sleep.
template <class Test>
void lockWhen(std::unique_lock<std::mutex>& lock, const Test& ready) {
  const auto until = std::chrono::steady_clock::now() + kSpinTime;
  while (std::chrono::steady_clock::now() < until) {
    if (ready() && lock.try_lock()) return;
    std::this_thread::yield();
  }
  lock.lock();
}

std::size_t coreCount() {
  static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  return cores;
}

}  // namespace

struct Executor::Loop {
  const Job& job;
  std::size_t count;
  bool is_nested = false;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> helpers = 0;  // the threads in it, apart from its caller
  std::exception_ptr error{};
};

Executor::Scope::Scope(Executor& executor) : previous_(std::exchange(current_executor, &executor)) {}

Executor::Scope::~Scope() { current_executor = previous_; }

Executor::Executor(int threads) : most_workers_((threads > 0 ? threads : coreCount()) - 1) {
  JOSTLE_ASSERT(threads >= 0);
}

Executor::~Executor() {
  if (workers_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_workers_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void Executor::forEach(std::size_t count, const Job& job) {
  const Scope scope(*this);
  if (count <= 1 || most_workers_ == 0) {
    for (std::size_t index = 0; index < count; ++index) job(index);
    return;
  }
  Loop loop{job, count};
  std::unique_lock lock(mutex_, std::defer_lock);
  lockWhen(lock, [] { return true; });
  while (workers_.size() < std::min(most_workers_, count - 1)) workers_.emplace_back([this] { serve(); });
  loop.is_nested = !open_loops_.empty();
  open_loops_.push_back(&loop);
  ++loops_begun_;
  lock.unlock();
  wake_workers_.notify_all();
  if (loop.is_nested) wake_callers_.notify_all();

  runJobs(loop);

  lockWhen(lock, [&] { return loop.helpers == 0; });
  while (loop.helpers > 0) {
    Loop* nested = findWork(true);
    nested != nullptr ? join(*nested, lock) : wake_callers_.wait(lock);
  }
  std::erase(open_loops_, &loop);
  if (loop.error) std::rethrow_exception(loop.error);
}

std::unique_lock<std::mutex> Executor::lockAndHelp(std::mutex& mutex) {
  Executor* executor = current_executor;
  if (executor == nullptr) return std::unique_lock(mutex);
  while (!mutex.try_lock()) {
    std::unique_lock lock(executor->mutex_);
    if (Loop* nested = executor->findWork(true)) {
      executor->join(*nested, lock);
    } else {
      executor->wake_callers_.wait_for(lock, kHelpInterval);
    }
  }
  return {mutex, std::adopt_lock};
}

/// Returns the innermost loop that has a job left to start. The mutex must be held.
Executor::Loop* Executor::findWork(bool nested_only) const {
  const auto found = std::find_if(open_loops_.rbegin(), open_loops_.rend(), [&](const Loop* loop) {
    return loop->next < loop->count && (loop->is_nested || !nested_only);
  });
  return found == open_loops_.rend() ? nullptr : *found;
}

/// Helps with another thread's loop. The lock is held before and after, but not while the jobs run.
void Executor::join(Loop& loop, std::unique_lock<std::mutex>& lock) {
  ++loop.helpers;
  lock.unlock();
  runJobs(loop);
  lockWhen(lock, [] { return true; });
  if (--loop.helpers == 0) wake_callers_.notify_all();
}

void Executor::runJobs(Loop& loop) {
  for (std::size_t index = loop.next++; index < loop.count; index = loop.next++) {
    try {
      loop.job(index);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      loop.error = std::current_exception();
    }
  }
}

void Executor::serve() {
  const Scope scope(*this);
  std::unique_lock lock(mutex_);
  while (!closing_) {
    Loop* loop = findWork(false);
    if (loop == nullptr) {
      wake_workers_.wait(lock);
      continue;
    }
    join(*loop, lock);
    if (findWork(false) != nullptr) continue;
    const std::uint64_t seen = loops_begun_;
    lock.unlock();
    lockWhen(lock, [&] { return loops_begun_ != seen; });
  }
}

void parallelFor(std::size_t count, const Executor::Job& job) {
  if (current_executor != nullptr) return current_executor->forEach(count, job);
  for (std::size_t index = 0; index < count; ++index) job(index);
}

}  // namespace jostle
