// From one tick to the next.
#pragma once

#include "school/leap.h"

namespace jostle::school {

/// A tick reads the keys at its own start time and no later, so an edit leaves earlier ticks as they are.
/// The stepper itself keeps only memory to work in.
class Stepper {
 public:
  Stepper(const Rules& rules, Executor& pool, const Passing& passing = supportedPassing().front())
      : rules_(rules), pool_(pool), traffic_(rules, stripes_, passing) {}

  /// Each overwrites `tick`.
  void first(Tick& tick);
  void next(const Tick& last, Tick& tick);

 private:
  /// What one stripe finds. Stripes work side by side, so each has its own cache lines.
  struct alignas(128) Findings {
    std::vector<Crossing> crossings;
    std::vector<std::uint32_t> eager;  // rows of swimmers that may leap
    /// Rows, and those fish as they would be in their leaps.
    std::vector<std::pair<std::uint32_t, Fish>> leapers;
    std::vector<Knot> leap_knots;
  };

  void carryOver(const Tick& last, Tick& tick);
  void planStripe(std::uint32_t stripe, const Steering& steering, Tick& tick);
  void startLeaps(const Steering& steering, Tick& tick);

  const Rules& rules_;
  Executor& pool_;
  Stripes stripes_;
  Crowd crowd_;
  Traffic traffic_;
  std::vector<Findings> findings_;
};

}  // namespace jostle::school
