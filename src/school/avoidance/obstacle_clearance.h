// Tests a trajectory against the fixed obstacles.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// Returns whether a fish can swim the whole of a trajectory without touching a fixed obstacle.
bool isClearOfObstacles(const Config& config, const Fish& fish, Trajectory trajectory);

}  // namespace jostle::school
