#pragma once

#include "school/traffic.h"

namespace jostle::school {

/// Lets each swimmer that is due to leap do so, if its whole leap is clear. The others go on waiting.
void startLeaps(const Rules& rules, const Controls& controls, Tick& tick, Traffic& traffic);

}  // namespace jostle::school
