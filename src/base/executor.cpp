#include "base/executor.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "base/assert.h"
#include "base/fork.h"
#include "base/progress.h"

namespace jostle {
namespace {

/// Waking a thread takes about as long as a short loop runs, so a thread spins for this long before it
/// sleeps.
constexpr std::chrono::microseconds kSpinTime{300};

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

void runSerially(std::size_t count, const Executor::Job& job) {
  for (std::size_t index = 0; index < count; ++index) {
    safepoint();
    job(index);
  }
}

/// A loop under way. It supervises the workers that help with it, and stops them once it has failed.
class SharedLoop final : public Supervisor {
 public:
  SharedLoop(std::size_t count, const Executor::Job& job) : job_(job), count_(count) {}

  [[nodiscard]] bool hasJobsLeft() const { return next_ < count_; }

  void runJobs() {
    noteFailureOf([&] {
      // A job may wait for an earlier one, so one that has been taken must be run.
      while (hasJobsLeft()) {
        safepoint();
        if (const std::size_t index = next_++; index < count_) job_(index);
      }
    });
  }

  template <class Work>
  void noteFailureOf(const Work& work) {
    try {
      work();
    } catch (...) {
      next_ = count_;
      if (is_failing_.exchange(true)) return;
      error_ = std::current_exception();
      has_failed_ = true;
    }
  }

  void atSafepoint() override { rethrowFailure(); }
  void rethrowFailure() const {
    if (has_failed_) std::rethrow_exception(error_);
  }

  bool is_nested = false;
  std::atomic<std::size_t> helpers = 0;  // the threads in it, apart from its caller

 private:
  const Executor::Job& job_;
  std::size_t count_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> is_failing_ = false;
  std::atomic<bool> has_failed_ = false;  // set once `error_` may be read
  std::exception_ptr error_;
};

}  // namespace

/// The worker threads, and all that they share.
class Executor::Pool {
 public:
  explicit Pool(Executor& executor) : executor_(executor) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  Pool(Pool&&) = delete;
  Pool& operator=(Pool&&) = delete;

  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    wake_workers_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  [[nodiscard]] bool isOrphaned() const { return generation_ != forkGeneration(); }

  void run(SharedLoop& loop, std::size_t workers) {
    Lock lock(mutex_, std::defer_lock);
    lockWhen(lock, [] { return true; });
    while (workers_.size() < workers) workers_.emplace_back([this] { serve(); });
    loop.is_nested = !open_loops_.empty();
    open_loops_.push_back(&loop);
    ++loops_begun_;
    lock.unlock();
    wake_workers_.notify_all();
    if (loop.is_nested) wake_callers_.notify_all();

    loop.runJobs();

    // The listener at any safepoint may fork, which fails the loop in the child.
    if (isOrphaned()) return;
    lockWhen(lock, [&] { return loop.helpers == 0; });
    while (loop.helpers > 0) {
      helpOrWait(lock);
      loop.noteFailureOf(safepoint);
      if (isOrphaned()) return;
      lockWhen(lock, [] { return true; });
    }
    std::erase(open_loops_, &loop);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Helps with a nested loop if there is one, or else waits for news. It lets go of the lock.
  void helpOrWait(Lock& lock) {
    if (SharedLoop* nested = findWork(true)) {
      join(*nested, lock);
    } else {
      wake_callers_.wait_for(lock, kLongestDeafWait);
    }
    if (lock.owns_lock()) lock.unlock();
  }

  /// Returns the innermost loop that has a job left to start. The mutex must be held.
  [[nodiscard]] SharedLoop* findWork(bool nested_only) const {
    const auto found = std::find_if(open_loops_.rbegin(), open_loops_.rend(), [&](const SharedLoop* loop) {
      return loop->hasJobsLeft() && (loop->is_nested || !nested_only);
    });
    return found == open_loops_.rend() ? nullptr : *found;
  }

  /// Helps with another thread's loop. The lock is let go while the jobs run, and for good after a fork.
  void join(SharedLoop& loop, Lock& lock) {
    ++loop.helpers;
    lock.unlock();
    loop.runJobs();
    if (isOrphaned()) return;
    lockWhen(lock, [] { return true; });
    if (--loop.helpers == 0) wake_callers_.notify_all();
  }

  void serve() {
    const Scope scope(executor_);
    Lock lock(mutex_);
    while (!closing_) {
      SharedLoop* loop = findWork(false);
      if (loop == nullptr) {
        wake_workers_.wait(lock);
        continue;
      }
      const Supervisor::Scope supervised(loop);
      join(*loop, lock);
      if (findWork(false) != nullptr) continue;
      const std::uint64_t seen = loops_begun_;
      lock.unlock();
      lockWhen(lock, [&] { return loops_begun_ != seen; });
    }
  }

  Executor& executor_;
  std::uint32_t generation_ = forkGeneration();
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_workers_;
  std::condition_variable wake_callers_;
  std::vector<SharedLoop*> open_loops_;  // outermost first
  std::atomic<std::uint64_t> loops_begun_ = 0;
  bool closing_ = false;
};

Executor::Scope::Scope(Executor& executor) : ScopedValue(current_executor, &executor) {}

Executor::Executor(int threads) : most_workers_((threads > 0 ? threads : coreCount()) - 1) {
  JOSTLE_ASSERT(threads >= 0);
}

Executor::~Executor() { forgetOrphanedPool(); }

void Executor::forgetOrphanedPool() {
  if (pool_ && pool_->isOrphaned()) [[maybe_unused]]
    const Pool* leaked = pool_.release();
}

void Executor::forEach(std::size_t count, const Job& job) {
  const Scope scope(*this);
  if (count <= 1 || most_workers_ == 0) return runSerially(count, job);
  forgetOrphanedPool();
  if (!pool_) pool_ = std::make_unique<Pool>(*this);
  SharedLoop loop(count, job);
  pool_->run(loop, std::min(most_workers_, count - 1));
  loop.rethrowFailure();
}

void parallelFor(std::size_t count, const Executor::Job& job) {
  current_executor != nullptr ? current_executor->forEach(count, job) : runSerially(count, job);
}

}  // namespace jostle
