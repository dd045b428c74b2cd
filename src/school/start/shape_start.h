// Starts a school in its shape, so that a shot needs no time before its first frame.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// If a shape holds at the start, moves the fish of a newly spawned tick to their slots. If some fish finds
/// no room there, the tick is left as it was, and the school swims into the shape.
void startInShape(const Config& config, Tick& tick);

}  // namespace jostle::school
