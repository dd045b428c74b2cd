// The time and the steps that one mouse event may spend. When they run out, the solve is paused.
#pragma once

#include <coroutine>
#include <cstdint>
#include <utility>

#include "base/assert.h"
#include "base/deadline.h"

namespace jostle {

// NOLINTBEGIN(readability-identifier-naming): the language names an awaiter's members

/// A Task awaits step() before each cast.
class Budget {
 public:
  /// The steps that one event may take. A mouse event takes tens, and a jump across a whole scan takes
  /// thousands.
  static constexpr std::uint32_t kMaxSteps = 20000;

  /// The steps that one solve may take over all its events, so that repeating an event always comes to an
  /// end.
  static constexpr std::uint32_t kMaxSolveSteps = 200000;

  struct Awaiter {
    Budget* budget;

    [[nodiscard]] bool await_ready() const { return !budget->isSpent(); }
    void await_suspend(std::coroutine_handle<> task) const { budget->paused_ = task; }
    void await_resume() const {
      ++budget->taken_;
      ++budget->in_solve_;
    }
  };

  /// Sets the limits for the events that follow. An event always gets one step.
  void limit(Deadline due, std::uint32_t steps) {
    due_ = due;
    most_ = steps;
  }
  /// Starts the count of a new event.
  void renew() { taken_ = 0; }
  void beginSolve() { in_solve_ = 0; }
  [[nodiscard]] bool isExhausted() const { return in_solve_ >= kMaxSolveSteps; }
  Awaiter step() { return {this}; }
  /// Goes on with the task that was paused, which must still exist.
  void resume() {
    JOSTLE_ASSERT(paused_ != nullptr);
    std::exchange(paused_, {}).resume();
  }
  [[nodiscard]] std::uint32_t taken() const { return taken_; }

 private:
  [[nodiscard]] bool isSpent() const {
    if (taken_ == 0) return false;
    return taken_ >= most_ || isExhausted() || (due_ != kNever && Deadline::clock::now() >= due_);
  }

  std::uint32_t taken_ = 0;
  std::uint32_t in_solve_ = 0;
  std::uint32_t most_ = kMaxSteps;
  Deadline due_ = kNever;
  std::coroutine_handle<> paused_;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace jostle
