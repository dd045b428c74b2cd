#include "base/progress.h"

#include "base/check.h"
#include "base/fork.h"

namespace jostle {
namespace {

/// This is a quarter of the fifth of a second that is promised, which leaves room for a late safepoint.
constexpr std::chrono::milliseconds kLongestSilence{50};

}  // namespace

WatchedProgress::WatchedProgress(const Progress& listener) : listener_(listener) {
  if (!listener) return;
  front_ = [this](double share) {
    tell(share);
    return true;
  };
  due_ = Clock::now() + kLongestSilence;
  scope_.emplace(static_cast<Supervisor*>(this));
}

void WatchedProgress::atSafepoint() {
  if (stop_ || Clock::now() >= due_) tell(share_);
}

/// What a host's callback asks of the engine is no part of this call.
void WatchedProgress::onCallersThread(const std::function<void()>& callback) {
  const Scope unwatched(nullptr);
  callback();
}

void WatchedProgress::tell(double share) {
  if (stop_) std::rethrow_exception(stop_);
  share_ = std::min(std::max(share_, share), 1.0);
  try {
    const Scope unwatched(nullptr);
    const std::uint32_t generation = forkGeneration();
    if (!listener_(share_)) throw Cancelled();
    if (forkGeneration() != generation) refuse("progress forked the process, so only the parent can go on");
  } catch (...) {
    stop_ = std::current_exception();
    throw;
  }
  due_ = Clock::now() + kLongestSilence;
}

Progress partOf(const Progress& progress, double from, double to) {
  if (!progress) return {};
  return [progress, from, to](double share) { return progress(std::min(from + (to - from) * share, to)); };
}

void withProgress(const Progress& given_progress, const std::function<void(const Progress&)>& work) {
  const WatchedProgress progress(given_progress);
  work(progress);
}

}  // namespace jostle
