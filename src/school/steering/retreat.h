// Gets a fish that is stuck moving again.
#pragma once

#include "school/state/tick.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

/// A fish that has been held up for a while may be wedged, or nose to nose with another that waits for it.
/// This then has it back away and turn, so that it comes at its way from another side. `index` is that of the
/// tick.
void backOutIfStuck(const Config& config, std::int64_t index, Fish& fish, const Knot& now,
                    DesiredMotion& desired);

}  // namespace jostle::school
