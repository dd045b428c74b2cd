// The last stage of steering, which keeps a swimmer off the fixed obstacles near it.
#pragma once

#include "school/state/tick.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

/// Bends the motion that a swimmer desires round the obstacles ahead, over the bed and under any roof. It
/// bends it no more than it must, and does not look for a way round: Routes does that.
void steerRoundObstacles(const Config& config, Fish& fish, const Knot& now, DesiredMotion& desired);

}  // namespace jostle::school
