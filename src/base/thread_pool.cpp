#include "base/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace jostle {
namespace {

/// Waking a thread takes about as long as a short loop runs, so a thread watches for this long before it
/// sleeps.
constexpr std::chrono::microseconds kWatch{300};

/// Takes the lock once `ready`, or once it is time to sleep instead.
template <class Test>
void lockWhen(std::unique_lock<std::mutex>& lock, const Test& ready) {
  const auto until = std::chrono::steady_clock::now() + kWatch;
  while (std::chrono::steady_clock::now() < until) {
    if (ready() && lock.try_lock()) return;
    std::this_thread::yield();
  }
  lock.lock();
}

}  // namespace

ThreadPool::ThreadPool(int threads)
    : helpers_((threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency())) - 1) {}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::forEach(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count <= 1 || helpers_ == 0) {
    for (std::size_t index = 0; index < count; ++index) job(index);
    return;
  }
  while (workers_.size() < std::min(helpers_, count - 1)) workers_.emplace_back([this] { serve(); });

  std::unique_lock lock(mutex_, std::defer_lock);
  lockWhen(lock, [] { return true; });
  job_ = &job;
  count_ = count;
  next_ = 0;
  ++loops_;
  lock.unlock();
  wake_.notify_all();
  work();
  lockWhen(lock, [&] { return busy_ == 0; });
  done_.wait(lock, [&] { return busy_ == 0; });
  job_ = nullptr;
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return closing_ || (job_ != nullptr && next_ < count_); });
    if (closing_) return;
    ++busy_;
    lock.unlock();
    work();
    lockWhen(lock, [] { return true; });
    if (--busy_ == 0) done_.notify_one();
    const std::uint64_t seen = loops_;
    lock.unlock();
    lockWhen(lock, [&] { return loops_ != seen; });
  }
}

void ThreadPool::work() {
  for (std::size_t index = next_++; index < count_; index = next_++) {
    try {
      (*job_)(index);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      error_ = std::current_exception();
    }
  }
}

}  // namespace jostle
