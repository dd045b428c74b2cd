// The reservation table records which fish has reserved which water, and when. It is what keeps bodies apart.
// The method is prioritised planning in space and time, as in Silver's "Cooperative Pathfinding".
//
// Every fish always holds a trajectory that touches no other trajectory and no obstacle, and that ends at
// rest. It may swap that for a new one only if the new one is clear too, and otherwise follows the old one.
// Steering alone cannot promise that, least of all to a fish that is about to land.
#pragma once

#include "school/avoidance/capsule_ccd.h"
#include "school/avoidance/stripes.h"

namespace jostle::school {

/// A tick makes its calls in the order in which they stand here. A `stripe` is an index into Stripes::all,
/// and calls for different stripes may run side by side. With avoidance off, every trajectory is clear.
class ReservationTable {
 public:
  ReservationTable(const Config& config, const Stripes& stripes, const CapsuleCcd& ccd)
      : config_(config), stripes_(stripes), ccd_(ccd), capsule_(config.width, config.tick) {}

  /// Empties the table for a tick whose stripes have been arranged.
  void begin(Tick& tick);
  /// Reserves what is left of a fish's old trajectory. Call it for each fish of a stripe, row by row.
  void hold(std::uint32_t stripe, const Fish& fish);
  /// Makes the held trajectories searchable.
  void indexHeld(Workers& workers);

  /// Starts to fetch the bounds in and around a stripe.
  void prefetchDops(std::uint32_t stripe) const;
  /// Starts to fetch the trajectories around the fish from `first_row` to `last_row`.
  void prefetchTrajectories(std::uint32_t stripe, std::uint32_t first_row, std::uint32_t last_row) const;

  struct ReserveResult {
    bool clear;
    const Knot* blocker;  ///< The trajectory of the fish in the way, or null if it was not a fish.
  };
  /// Gives the swimmer in `row` a new trajectory, if that is clear. Neighbouring stripes must take turns.
  ReserveResult reserveSwim(std::uint32_t stripe, std::uint32_t row,
                            std::span<const Knot, kSwimKnots> trajectory);

  /// Returns whether a leap is clear of the obstacles, and of all that other fish hold or claim.
  [[nodiscard]] bool isLeapClear(const Fish& fish, Trajectory leap) const;

  // The next four calls serve an Auction.

  void clearBids();
  /// Enters a bid. The leaper's `first_knot` counts from the first knot of this stripe's bids.
  void bid(std::uint32_t stripe, const Fish& leaper, Trajectory leap);
  /// Makes the bids searchable. The knots of each stripe's bids must be in the tick by now, starting at that
  /// stripe's entry in `first_knots`.
  void indexBids(std::span<const std::uint32_t> first_knots, Workers& workers);
  /// Returns whether a leap is clear of all earlier bids. The leaper's `first_knot` now counts in the tick.
  [[nodiscard]] bool winsBid(const Fish& leaper) const;

  // The rest are for the fish that are directed. They may be called at any time after indexHeld.

  enum class Surveyed { kLeapers, kEveryFish };
  /// Makes the trajectories that these fish hold at this moment searchable, however they came by them.
  void survey(Surveyed who, Workers& workers);
  /// Returns whether a trajectory is clear of the other fish of the last survey, and of their claims.
  [[nodiscard]] bool isClearOfSurvey(const Fish& fish, Trajectory trajectory) const;
  /// Enters the trajectories that these fish would like to hold, whose knots are in the tick. For the rest of
  /// the tick no other fish is given a new trajectory that meets one, unless it is too slow to leave one
  /// that it is in.
  void enterClaims(std::span<const Fish* const> claims, Workers& workers);
  /// Returns whether a trajectory is clear of the claims of other fish.
  [[nodiscard]] bool isClearOfClaims(const Fish& fish, Trajectory trajectory) const;
  /// Returns four knots of a claim, from about where it meets what a swimmer holds, or null if none does.
  [[nodiscard]] const Knot* claimOver(const Fish& swimmer) const;

 private:
  [[nodiscard]] const Knot* claimMeeting(const Fish& fish, const BoundedReservation& swim) const;
  [[nodiscard]] BoundedReservation boundsOf(const Fish& fish, Trajectory trajectory,
                                            std::uint32_t window) const;
  void addWindows(ReservationBatch& batch, const Fish& fish, Trajectory trajectory) const;
  [[nodiscard]] bool isClearOf(const ReservationGrid& others, const Fish& fish, Trajectory trajectory,
                               IgnoredKnots ignored) const;
  [[nodiscard]] IgnoredKnots ownClaim(const Fish& fish) const { return {claim_of_id_[fish.id], 1}; }

  const Config& config_;
  const Stripes& stripes_;
  const CapsuleCcd& ccd_;
  CapsuleShape capsule_;
  Tick* tick_ = nullptr;
  std::vector<ReservationBatch> held_batches_;  // one for each stripe
  std::vector<ReservationBatch> bid_batches_;
  ReservationGrid held_;
  ReservationGrid bids_;
  std::vector<ReservationBatch> survey_batches_;
  ReservationGrid surveyed_;
  ReservationGrid claims_;
  /// The first knot of each fish's claim. It is empty if there are no claims.
  std::vector<std::uint32_t> claim_of_id_;
};

}  // namespace jostle::school
