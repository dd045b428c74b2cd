// Work that can pause between two sweeps and go on later, exactly where it was.
//
// Starting a solve afresh would not do: it would find its constraints in another order, and so end somewhere
// that depends on the speed of the machine.
#pragma once

#include <chrono>
#include <coroutine>
#include <cstdint>
#include <exception>
#include <utility>

namespace jostle {

// NOLINTBEGIN(readability-identifier-naming): the language names a coroutine's members

/// A coroutine that runs at once, until it ends or a Budget pauses it. Destroying it abandons the work.
template <class Value>
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct WakeCaller : std::suspend_always {
    static std::coroutine_handle<> await_suspend(Handle ended) noexcept { return ended.promise().caller; }
  };

  struct promise_type {
    Value value{};
    std::exception_ptr error;
    std::coroutine_handle<> caller = std::noop_coroutine();

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_never initial_suspend() { return {}; }
    WakeCaller final_suspend() noexcept { return {}; }
    void return_value(Value result) { value = std::move(result); }
    void unhandled_exception() { error = std::current_exception(); }
  };

  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] bool isDone() const { return handle_.done(); }
  /// Once it is done: its value, or its exception.
  Value take() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return std::move(handle_.promise().value);
  }

  [[nodiscard]] bool await_ready() const { return isDone(); }
  void await_suspend(std::coroutine_handle<> caller) { handle_.promise().caller = caller; }
  Value await_resume() { return take(); }

 private:
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

/// What one event may spend. A Task awaits step() before each sweep.
class Budget {
 public:
  using Clock = std::chrono::steady_clock;

  /// Steps that one event may take. A mouse event takes tens; a jump across a whole scan, thousands.
  static constexpr std::uint32_t kMaxSteps = 20000;

  /// Steps that one solve may take over all its events, so that repeating an event always comes to an end.
  static constexpr std::uint32_t kMaxSolveSteps = 200000;

  struct Step {
    Budget* budget;

    [[nodiscard]] bool await_ready() const { return !budget->isSpent(); }
    void await_suspend(std::coroutine_handle<> task) const { budget->paused_ = task; }
    void await_resume() const {
      ++budget->taken_;
      ++budget->in_solve_;
    }
  };

  /// Zero seconds is no limit. An event always gets one step.
  void limit(double seconds, std::uint32_t steps) {
    seconds_ = seconds;
    most_ = steps;
  }
  void renew() {
    taken_ = 0;
    if (seconds_ > 0) began_ = Clock::now();
  }
  void beginSolve() { in_solve_ = 0; }
  [[nodiscard]] bool isExhausted() const { return in_solve_ >= kMaxSolveSteps; }
  Step step() { return {this}; }
  /// Goes on with the task that was paused, which must still exist.
  void resume() { std::exchange(paused_, {}).resume(); }
  [[nodiscard]] std::uint32_t taken() const { return taken_; }

 private:
  [[nodiscard]] bool isSpent() const {
    if (taken_ == 0) return false;
    return taken_ >= most_ || isExhausted() ||
           (seconds_ > 0 && std::chrono::duration<double>(Clock::now() - began_).count() >= seconds_);
  }

  std::uint32_t taken_ = 0;
  std::uint32_t in_solve_ = 0;
  std::uint32_t most_ = kMaxSteps;
  double seconds_ = 0;
  Clock::time_point began_;
  std::coroutine_handle<> paused_;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace jostle
