// Running the tumbles of several props at once, against a world that none of them changes.
#pragma once

#include <deque>
#include <functional>
#include <vector>

namespace jostle {

/// Does what parallelFor does, for jobs that may meet a mesh on demand anywhere. Only the calling thread may
/// ask a host for one, so a job that meets one on another thread is abandoned, and run again on this one.
void runSideBySide(std::size_t count, const std::function<void(std::size_t)>& job);

/// Works out the results that a serial loop is about to ask for, on the threads that would otherwise be idle.
/// They are the very results that the loop would get alone, so long as it calls forget() at each change.
template <class Result>
class LookAhead {
 public:
  /// Returns the keys that are likely to be asked for next, up to the given number.
  using Upcoming = std::function<std::vector<std::size_t>(std::size_t)>;

  LookAhead(std::size_t threads, std::function<Result(std::size_t)> work)
      : most_ahead_(kMostAheadEach * (threads - 1)), work_(std::move(work)) {}

  Result take(std::size_t key, const Upcoming& upcoming) {
    if (ready_.empty() || ready_.front().first != key) {
      // The longer that nothing has changed, the further it pays to look.
      std::vector<std::size_t> keys = upcoming(std::min(taken_ + 1, most_ahead_));
      keys.insert(keys.begin(), key);
      ready_.assign(keys.size(), {});
      runSideBySide(keys.size(), [&](std::size_t k) { ready_[k] = {keys[k], work_(keys[k])}; });
    }
    ++taken_;
    Result result = std::move(ready_.front().second);
    ready_.pop_front();
    return result;
  }

  void forget() {
    ready_.clear();
    taken_ = 0;
  }

 private:
  /// With this many jobs for each thread, little time is lost in waiting for the last.
  static constexpr std::size_t kMostAheadEach = 32;

  std::size_t most_ahead_;
  std::function<Result(std::size_t)> work_;
  std::deque<std::pair<std::size_t, Result>> ready_;
  std::size_t taken_ = 0;
};

}  // namespace jostle
