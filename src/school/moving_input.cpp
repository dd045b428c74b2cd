// The checks on the moving obstacles.
#include "school/moving_input.h"

#include "base/check.h"

namespace jostle::school {

double replaceMovingObstacles(Config& /*config*/, std::span<const MovingObstacle> obstacles) {
  if (!obstacles.empty()) refuse("obstacles: not built yet");
  return kInfinity;
}

}  // namespace jostle::school
