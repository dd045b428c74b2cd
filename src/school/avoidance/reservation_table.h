// Who has claimed which water, and when. This is what keeps bodies apart.
//
// Every fish always holds a plan that touches no other plan and no obstacle, and that ends at rest. It
// may swap that for a new one only if the new one is clear too; otherwise it follows the old. Steering
// alone cannot promise that, least of all to a fish that is about to land.
#pragma once

#include "school/avoidance/capsule_ccd.h"
#include "school/avoidance/stripes.h"

namespace jostle::school {

/// Calls that name a stripe, by its index in Stripes::all, may run side by side for different stripes.
class ReservationTable {
 public:
  ReservationTable(const Config& config, const Stripes& stripes, const CapsuleCcd& ccd)
      : config_(config), stripes_(stripes), ccd_(ccd), capsule_(config.width, config.tick) {}

  /// A tick begins with every fish holding on to its old plan, in the order of the rows.
  void begin(Tick& tick);
  void hold(std::uint32_t stripe, const Fish& fish);
  void fileHeld(Executor& pool);

  /// Each starts to fetch what will be read next: the hulls about a stripe, and the plans about some rows.
  void prefetchDops(std::uint32_t stripe) const;
  void prefetchTrajectories(std::uint32_t stripe, std::uint32_t first_row, std::uint32_t last_row) const;

  struct ReserveResult {
    bool clear;
    const Knot* blocker;  ///< The first knot of its plan; null for an obstacle.
  };
  /// Gives the fish the plan if it is clear. Neighbouring stripes must take turns.
  ReserveResult reserveSwim(std::uint32_t stripe, std::uint32_t row,
                            std::span<const Knot, kSwimKnots> trajectory);

  /// Once swimmers have planned, leaps are each tested against the plans that are held, and then against
  /// each other, where the one whose knots come first in the tick has the right of way.
  [[nodiscard]] bool isClear(const Fish& fish, Trajectory leap) const;
  void bid(std::uint32_t stripe, const Fish& fish, Trajectory leap);
  /// Each stripe's leaps have been copied into the tick, in order, from its entry in `first_knots` on.
  void fileBids(std::span<const std::uint32_t> first_knots, Executor& pool);
  /// For a fish as it would be with its leap.
  [[nodiscard]] bool winsBid(const Fish& leaper) const;

 private:
  [[nodiscard]] BoundedReservation boundsOf(Trajectory trajectory, std::uint32_t first_knot, float size,
                                            std::uint32_t index) const;
  [[nodiscard]] bool isClearOf(const ReservationGrid& reservations, const Fish& fish, Trajectory trajectory,
                               IgnoredKnots ignored) const;
  [[nodiscard]] bool clearsObstacles(const Fish& fish, Trajectory trajectory) const;

  const Config& config_;
  const Stripes& stripes_;
  const CapsuleCcd& ccd_;
  CapsuleShape capsule_;
  Tick* tick_ = nullptr;
  std::vector<ReservationBatch> held_batches_;
  std::vector<ReservationBatch> bid_batches_;
  ReservationGrid held_;
  ReservationGrid bids_;
};

}  // namespace jostle::school
