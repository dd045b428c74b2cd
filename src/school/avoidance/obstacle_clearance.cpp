// One sphere cast finds the triangles near a few segments, and the sweep of each is tested against those.
#include "school/avoidance/obstacle_clearance.h"

#include "school/state/body_sweep.h"
#include "school/state/spine.h"

namespace jostle::school {
namespace {

/// Returns whether the three segments that start with `knots` are clear. Past its end, the last knot repeats.
bool isWindowClear(const Config& config, double size, Trajectory knots) {
  const auto sweepOf = [&](std::size_t k) {
    const std::size_t last = knots.size() - 1;
    return BodySweep(knots[std::min(k, last)], knots[std::min(k + 1, last)], k < last ? config.tick : 0,
                     config.halfSpine(size), config.bodyRadius(size));
  };
  const std::array sweeps{sweepOf(0), sweepOf(1), sweepOf(2)};
  // The sphere goes from the first tail to the last head, and is large enough to hold all that lies between.
  const Vec3 from = sweeps.front().tail.front();
  const Vec3 travel = sweeps.back().head.back() - from;
  double furthest_sq = 0;
  for (const BodySweep& sweep : sweeps) {
    for (const auto& end : {sweep.tail, sweep.head}) {
      for (const Vec3 point : end)
        furthest_sq = std::max(furthest_sq, lengthSq(offsetFromSegment(point - from, travel)));
    }
  }
  const double radius = std::sqrt(furthest_sq) + BodySweep::kEndRoom * sweeps.front().radius;
  return config.obstacles.findsNone(from, travel, radius, [&](const Triangle& triangle) {
    return std::any_of(sweeps.begin(), sweeps.end(),
                       [&](const BodySweep& sweep) { return sweep.mayTouch(triangle, from); }) &&
           sphereTouches(travel, radius, triangle);
  });
}

}  // namespace

bool isClearOfObstacles(const Config& config, const Fish& fish, Trajectory trajectory) {
  if (config.obstacles.empty()) return true;
  // While the way swum so far fits in the fish's free radius, nothing need be looked up.
  double reach = 0.6 * fish.size;
  for (std::size_t first = 0; first + 1 < trajectory.size(); first += kSwimKnots - 1) {
    const Trajectory window = trajectory.subspan(first, std::min(kSwimKnots, trajectory.size() - first));
    for (std::size_t k = 1; k < window.size(); ++k)
      reach += (std::abs(window[k - 1].speed) + std::abs(window[k].speed)) * (config.tick / 2);
    if (reach > fish.free_radius && !isWindowClear(config, fish.size, window)) return false;
  }
  return true;
}

}  // namespace jostle::school
