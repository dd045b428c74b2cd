// Abandons work at safepoints, for tests of what must survive that.
#pragma once

#include "base/safepoint.h"

namespace jostle::testing {

class Interrupter final : public Supervisor {
 public:
  /// Runs the work, but abandons it once it has passed so many safepoints. Returns true if it came to its
  /// end.
  static bool attempt(int safepoints, const std::function<void()>& work) {
    Interrupter interrupter;
    interrupter.left_ = safepoints;
    const Scope scope(&interrupter);
    try {
      work();
    } catch (const Interrupted&) {
      return false;
    }
    return true;
  }

  /// Lets each attempt pass one more safepoint than the last, and returns how many were abandoned.
  static int untilDone(const std::function<void()>& work) {
    int abandoned = 0;
    while (!attempt(abandoned, work)) ++abandoned;
    return abandoned;
  }

 private:
  struct Interrupted {};

  void atSafepoint() override {
    if (--left_ < 0) throw Interrupted();
  }

  int left_ = 0;
};

}  // namespace jostle::testing
