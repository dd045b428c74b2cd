// A stackful coroutine: a job that can be paused at any safepoint, however deep, and go on later.
//
// Its stack is that of a parked thread, which is the one way to have a second stack in standard C++. The job
// and its caller take strict turns, so only one of them ever runs, and they may share data without locks.
#pragma once

#include <functional>
#include <memory>

#include "base/deadline.h"

namespace jostle {

/// Runs one job at a time. Its thread starts with the first job, and ends when it is destroyed.
class PausableJob {
 public:
  PausableJob();
  PausableJob(const PausableJob&) = delete;
  PausableJob& operator=(const PausableJob&) = delete;
  PausableJob(PausableJob&&) = delete;
  PausableJob& operator=(PausableJob&&) = delete;
  ~PausableJob();

  /// Takes a job, and does not yet run it. None may be under way.
  void begin(std::function<void()> job);
  /// Runs the job until it ends, or until its first safepoint after the deadline. Throws what the job
  /// threw. If a safepoint of the caller's own throws, the job stays paused.
  void runUntil(Deadline deadline);
  /// Ends the thread. A job that is under way is unwound, by throwing from the safepoint at which it is
  /// paused.
  void abandon();

  /// Returns true from `begin` until the job has ended.
  [[nodiscard]] bool isUnderWay() const { return is_under_way_; }
  /// Returns true while `runUntil` runs, and so within the job's callbacks and the caller's listener.
  [[nodiscard]] bool isRunning() const { return is_running_; }
  /// Returns true in a child process that was forked while the job was paused. The job cannot go on there,
  /// and what it was changing may be half changed.
  [[nodiscard]] bool wasLostInFork() const;

 private:
  class Worker;

  std::unique_ptr<Worker> worker_;
  bool is_under_way_ = false;
  bool is_running_ = false;
};

}  // namespace jostle
