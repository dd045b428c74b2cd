// Whether two fish pass clear of each other: the vector code of avoidance.
#pragma once

#include <vector>

#include "school/avoidance/reservation_grid.h"

namespace jostle::school {

/// Plans whose first knots are in this range are no obstacle.
struct IgnoredKnots {
  std::uint32_t first_knot;
  std::uint32_t count;
};

/// Every set gives the same bits.
struct CapsuleCcd {
  /// Fills in the bounds of a stretch that has its plan and its claim.
  void (*measure)(const CapsuleShape& capsule, BoundedReservation& window);
  /// A claim whose body might touch this one's, or null. The claims' plans are in `knots`.
  const Reservation* (*findBlocker)(const CapsuleShape& capsule, const BoundedReservation& mine,
                                    const ReservationGrid& reservations, const Knot* knots,
                                    IgnoredKnots ignored);
};

/// Those that this processor runs, fastest first.
const std::vector<CapsuleCcd>& supportedCapsuleCcd();

}  // namespace jostle::school
