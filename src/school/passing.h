// Whether two fish pass clear of each other: the vector code of avoidance.
#pragma once

#include <vector>

#include "school/claims.h"

namespace jostle::school {

/// Plans whose first knots are in this range are no obstacle.
struct Exempt {
  std::uint32_t first_knot;
  std::uint32_t count;
};

/// Every set gives the same bits.
struct Passing {
  /// Fills in the bounds of a stretch that has its plan and its claim.
  void (*measure)(const Build& build, Stretch& stretch);
  /// A claim whose body might touch this one's, or null. The claims' plans are in `knots`.
  const Claim* (*findBlocker)(const Build& build, const Stretch& mine, const Claims& claims,
                              const Knot* knots, Exempt exempt);
};

/// Those that this processor runs, fastest first.
const std::vector<Passing>& supportedPassing();

}  // namespace jostle::school
