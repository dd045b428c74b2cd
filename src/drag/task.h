// Work that can pause between two casts and go on later, exactly where it was.
//
// Starting a solve afresh would not do: it would find its constraints in another order, and so end somewhere
// that depends on the speed of the machine.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "base/assert.h"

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
  /// Returns the value of a task that is done, or throws its exception.
  Value take() {
    JOSTLE_ASSERT(isDone());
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

// NOLINTEND(readability-identifier-naming)

}  // namespace jostle
