// Reporting the progress of long calls.
#pragma once

#include <algorithm>
#include <chrono>
#include <exception>
#include <optional>

#include "base/safepoint.h"
#include "jostle/types.h"

namespace jostle {

/// A thread that waits for another comes to a safepoint this often.
inline constexpr std::chrono::milliseconds kLongestDeafWait{10};

/// Stands in for the Progress of a public call, and is the first thing that the call makes. The listener then
/// hears shares that never fall, and hears the latest again whenever a safepoint finds that it has been left
/// in silence. With no listener, it does nothing.
class WatchedProgress final : private Supervisor {
 public:
  explicit WatchedProgress(const Progress& listener);

  operator const Progress&() const { return front_; }

 private:
  using Clock = std::chrono::steady_clock;

  void atSafepoint() override;
  void onCallersThread(const std::function<void()>& callback) override;
  void tell(double share);

  const Progress& listener_;
  Progress front_;
  // Callers declare the object const, and safepoints change these.
  mutable double share_ = 0;
  mutable Clock::time_point due_;
  mutable std::exception_ptr stop_;  // set once the listener has cancelled or thrown, and is not called again
  std::optional<Scope> scope_;
};

/// Tells the listener, if there is one, what share of the work is done. Throws Cancelled if it says to stop.
inline void report(const Progress& progress, double share) {
  if (!progress) return safepoint();
  if (!progress(share)) throw Cancelled();
}

/// Returns a listener for the part of the work that lies between two shares of the whole.
Progress partOf(const Progress& progress, double from, double to);

inline double shareOf(std::size_t done, std::size_t total) {
  return static_cast<double>(done) / static_cast<double>(total);
}

/// Calls `step` with each index below `count`, for steps too short to report singly. The loop is the part of
/// the work that lies between the shares `from` and `to`.
template <class Step>
void forEachReporting(std::size_t count, const Progress& progress, double from, double to, const Step& step) {
  constexpr std::size_t kStepsPerReport = 8192;
  for (std::size_t first = 0; first < count; first += kStepsPerReport) {
    if (first > 0) report(progress, from + (to - from) * shareOf(first, count));
    for (std::size_t k = first, end = std::min(count, first + kStepsPerReport); k < end; ++k) step(k);
  }
}

}  // namespace jostle
