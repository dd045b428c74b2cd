// Steering round obstacles.
#pragma once

#include "school/steering/steering.h"

namespace jostle::school {

/// Bends the motion that a swimmer desires round the obstacles ahead, over the sea bed and under any roof.
void steerRoundObstacles(const Config& config, Fish& fish, const Knot& now, DesiredMotion& desired);

}  // namespace jostle::school
