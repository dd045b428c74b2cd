// From one tick to the next.
#pragma once

#include "school/steering/leap.h"

namespace jostle::school {

/// A tick reads the keys at its own start time and no later, so an edit leaves earlier ticks as they are.
/// The stepper itself keeps only memory to work in.
class Simulator {
 public:
  Simulator(const Config& config, Executor& pool, const CapsuleCcd& ccd = supportedCapsuleCcd().front())
      : config_(config), pool_(pool), reservations_(config, stripes_, ccd) {}

  /// Each overwrites `tick`.
  void first(Tick& tick);
  void next(const Tick& last, Tick& tick);

 private:
  /// What one stripe finds. Stripes work side by side, so each has its own cache lines.
  struct alignas(128) StripeOutput {
    std::vector<SurfaceCrossing> crossings;
    std::vector<std::uint32_t> eager;  // rows of swimmers that may leap
    /// Rows, and those fish as they would be in their leaps.
    std::vector<std::pair<std::uint32_t, Fish>> leapers;
    std::vector<Knot> leap_knots;
  };

  void carryOver(const Tick& last, Tick& tick);
  void planStripe(std::uint32_t stripe, const Steering& steering, Tick& tick);
  void startLeaps(const Steering& steering, Tick& tick);

  const Config& config_;
  Executor& pool_;
  Stripes stripes_;
  DensityField density_;
  ReservationTable reservations_;
  std::vector<StripeOutput> outputs_;
};

}  // namespace jostle::school
