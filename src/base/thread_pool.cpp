#include "base/thread_pool.h"

#include <algorithm>
#include <utility>

namespace jostle {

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

  std::unique_lock lock(mutex_);
  job_ = &job;
  count_ = count;
  next_ = 0;
  lock.unlock();
  wake_.notify_all();
  work();
  lock.lock();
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
    lock.lock();
    if (--busy_ == 0) done_.notify_one();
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
