// The repair of a prop that floats.
#pragma once

#include "dressing/audit/trial.h"

namespace jostle {

/// Lowers a prop until it is joined. The floaters that it touches or lands on fall with it as one, so that a
/// stack comes down as it stands. If one of those is locked, only the `riders` fall.
Unmended setDown(Workshop& shop, Trial& trial, PropId prop, std::span<const PropId> riders);

/// Sets a floater down in a trial of its own, or closes the gap to the wall or ceiling that it was meant to
/// hang on. `clashes` are the prop's.
Unmended bringDown(Workshop& shop, PropId prop, const std::vector<Clash>& clashes);

}  // namespace jostle
