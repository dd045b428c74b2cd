// Continuous collision detection (CCD) between fish, each of which is a capsule that follows its trajectory.
#pragma once

#include <vector>

#include "school/avoidance/reservation_grid.h"

namespace jostle::school {

/// A search passes over the trajectories that start in this range of Tick::knots.
struct IgnoredKnots {
  std::uint32_t first_knot;
  std::uint32_t count;
};

/// The vector code for one instruction set. All instruction sets give the same bits.
struct CapsuleCcd {
  /// Fills in the bounds, given the trajectory and the reservation.
  void (*computeBounds)(const CapsuleShape& capsule, BoundedReservation& bounded);
  /// Returns a reservation in `others` whose capsule might touch that of `mine`, or null if none can. The
  /// trajectories of the others are in `knots`.
  const Reservation* (*findBlocker)(const CapsuleShape& capsule, const BoundedReservation& mine,
                                    const ReservationGrid& others, const Knot* knots, IgnoredKnots ignored);
};

/// Returns the code for each instruction set that this processor runs, fastest first.
const std::vector<CapsuleCcd>& supportedCapsuleCcd();

}  // namespace jostle::school
