#include "school/avoidance/obstacle_clearance.h"

namespace jostle::school {

bool isClearOfObstacles(const Config& config, const Fish& fish, Trajectory trajectory) {
  if (config.obstacles.empty()) return true;
  const Vec3 start = trajectory[0].position;
  for (std::size_t k = 0; k + 1 < trajectory.size(); ++k) {
    const Segment segment(trajectory, k, config.tick);
    const Vec3 from = trajectory[k].position;
    const Vec3 to = trajectory[k + 1].position;
    // The sphere is cast along the chord, so it grows by the most that the parabola leaves the chord.
    const double radius = 0.5 * fish.size + length(across(segment.square, normalized(to - from))) / 4;
    const double furthest = std::max(length(from - start), length(to - start));
    if (from != to && furthest + radius > fish.free_radius && !config.obstacles.isClear(from, to, radius))
      return false;
  }
  return true;
}

}  // namespace jostle::school
