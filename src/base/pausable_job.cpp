#include "base/pausable_job.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "base/assert.h"
#include "base/fork.h"
#include "base/safepoint.h"

namespace jostle {
namespace {

/// The caller takes a turn this often, so that it passes a safepoint of its own and hears Ctrl-C.
constexpr std::chrono::duration<double> kLongestTurn{0.02};

/// Unwinds the stack of a job that is no longer wanted.
struct Abandoned : std::exception {};

/// Runs `work`, and returns what it threw.
std::exception_ptr errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    return std::current_exception();
  }
  return {};
}

}  // namespace

class PausableJob::Worker final : public Supervisor {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  Worker(Worker&&) = delete;
  Worker& operator=(Worker&&) = delete;
  ~Worker() override {
    is_closing_ = true;
    passTurn(Side::kCaller);
    thread_.join();
  }

  [[nodiscard]] bool isInThisProcess() const { return forks_ == forkGeneration(); }
  void take(std::function<void()> job) { job_ = std::move(job); }
  [[nodiscard]] bool hasJob() const { return job_ != nullptr; }
  std::exception_ptr takeError() { return std::exchange(error_, {}); }

  /// Lets the job run until it pauses or ends, and makes the callbacks that it asks for meanwhile.
  void runUntil(Deadline deadline) {
    deadline_ = deadline;
    for (passTurn(Side::kCaller); callback_ != nullptr; passTurn(Side::kCaller))
      error_ = errorOf(*std::exchange(callback_, nullptr));
  }

  void atSafepoint() override {
    if (!is_closing_ && std::chrono::steady_clock::now() >= deadline_) passTurn(Side::kJob);
    if (is_closing_) throw Abandoned();
  }

  void onCallersThread(const std::function<void()>& callback) override {
    callback_ = &callback;
    passTurn(Side::kJob);
    if (error_) std::rethrow_exception(takeError());
  }

 private:
  enum class Side { kCaller, kJob };

  void serve() {
    const Scope scope(this);
    for (awaitTurn(Side::kJob); !is_closing_; awaitTurn(Side::kJob)) {
      error_ = errorOf(job_);
      job_ = nullptr;
      if (is_closing_) break;
      giveTurn(Side::kCaller);
    }
    giveTurn(Side::kCaller);
  }

  void giveTurn(Side to) {
    {
      const std::lock_guard lock(mutex_);
      turn_ = to;
    }
    turn_changed_.notify_one();
  }

  void awaitTurn(Side own) {
    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == own; });
  }

  /// Lets the other side run, and returns when it is this side's turn again.
  void passTurn(Side own) {
    giveTurn(own == Side::kJob ? Side::kCaller : Side::kJob);
    awaitTurn(own);
  }

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  Side turn_ = Side::kCaller;

  // These belong to the side whose turn it is.
  std::function<void()> job_;
  const std::function<void()>* callback_ = nullptr;
  std::exception_ptr error_;
  Deadline deadline_;
  bool is_closing_ = false;

  std::uint32_t forks_ = forkGeneration();
  std::thread thread_{[this] { serve(); }};  // last, since it uses the rest
};

PausableJob::PausableJob() = default;

PausableJob::~PausableJob() { abandon(); }

/// A forked child has the worker's memory but not its thread, so it can only leave the worker be.
void PausableJob::abandon() {
  if (worker_ && !worker_->isInThisProcess()) static_cast<void>(worker_.release());
  worker_.reset();
  is_under_way_ = false;
}

bool PausableJob::wasLostInFork() const { return is_under_way_ && !worker_->isInThisProcess(); }

void PausableJob::begin(std::function<void()> job) {
  JOSTLE_ASSERT(!is_under_way_);
  if (!worker_ || !worker_->isInThisProcess()) {
    abandon();
    worker_ = std::make_unique<Worker>();
  }
  worker_->take(std::move(job));
  is_under_way_ = true;
}

void PausableJob::runUntil(Deadline deadline) {
  JOSTLE_ASSERT(is_under_way_ && !is_running_ && !wasLostInFork());
  const ScopedValue running(is_running_, true);
  for (;; safepoint()) {
    worker_->runUntil(std::min<Deadline>(deadline, std::chrono::steady_clock::now() + kLongestTurn));
    is_under_way_ = worker_->hasJob();
    if (const std::exception_ptr error = worker_->takeError()) std::rethrow_exception(error);
    if (!is_under_way_ || std::chrono::steady_clock::now() >= deadline) return;
  }
}

}  // namespace jostle
