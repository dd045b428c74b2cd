#pragma once

#include "school/steering/steering.h"

namespace jostle::school {

/// Bends a wish round the obstacles ahead, over the sea bed and under a roof.
void followWalls(const Config& config, Fish& fish, const Knot& now, DesiredMotion& desired);

}  // namespace jostle::school
