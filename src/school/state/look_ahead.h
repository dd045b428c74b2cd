// How far into the future a school's ticks have looked at something, which says what an edit of it outdates.
#pragma once

#include <atomic>

namespace jostle::school {

/// It starts as far as swimmers look, and grows to cover the longest leap that has been tested. It only says
/// what must be read and what must be forgotten, so its value never changes a result.
class LookAhead {
 public:
  explicit LookAhead(double seconds) : seconds_(seconds) {}
  LookAhead(const LookAhead& other) : seconds_(other.seconds()) {}
  LookAhead(LookAhead&& other) noexcept : seconds_(other.seconds()) {}
  LookAhead& operator=(const LookAhead& other) = delete;
  LookAhead& operator=(LookAhead&& other) noexcept {
    seconds_ = other.seconds();
    return *this;
  }
  ~LookAhead() = default;

  [[nodiscard]] double seconds() const { return seconds_.load(std::memory_order_relaxed); }
  /// Several threads may call this at once.
  void extendTo(double wanted) const {
    for (double known = seconds(); known < wanted && !seconds_.compare_exchange_weak(known, wanted);) {
    }
  }

 private:
  mutable std::atomic<double> seconds_;
};

}  // namespace jostle::school
