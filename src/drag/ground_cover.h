// Ground cover: small things, such as grass and pebbles, that a part starts in.
//
// No allowance can promise a way out of these. A blade may pass through a slat and bend over it, and a dozen
// pebbles may each have to be left in a different direction. So a selection that is lifted passes through
// them.
#pragma once

#include "drag/allowed_dofs.h"
#include "drag/mover.h"

namespace jostle {

/// Takes the rising part of the way to `wanted` first, through any ground cover that would hold it down.
void liftOutOfCover(Mover& mover, const Pose& wanted, const AllowedDofs& dofs);

}  // namespace jostle
