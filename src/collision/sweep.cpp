#include "collision/sweep.h"

namespace jostle {

PlacedPair::PlacedPair(const Body& mover_body, const Body& obstacle_body, TrianglePair pair)
    : origin(mover_body.centre()),
      mover(shifted(mover_body, -origin).triangle(pair.mover)),
      obstacle(shifted(obstacle_body, -origin).triangle(pair.obstacle)) {}

Triangle velocityOf(const Motion& motion, std::uint32_t triangle) {
  const Vec3 travel = motion.change.translation;
  return motion.deforms() ? motion.change * motion.body.mesh->tree().triangle(triangle)
                          : Triangle{travel, travel, travel};
}

std::optional<Hit> sweep(const Motion& mover, const Body& obstacle, Gaps gaps, double& limit, double at_once,
                         SupportPlanes* planes) {
  std::optional<Hit> first;
  const auto test = [&](std::uint32_t mine, std::uint32_t theirs) {
    const PlacedPair placed(mover.body, obstacle, {mine, theirs});
    const auto impact = advance(placed.mover, velocityOf(mover, mine), placed.obstacle,
                                separation(placed.mover, placed.obstacle), gaps, limit);
    if (!impact) return;
    first = {{mine, theirs}, *impact};
    limit = impact->halt <= at_once ? -1 : impact->halt;
  };
  walkPairs({mover, obstacle, gaps.stop, planes}, limit, std::ref(test));
  return first;
}

std::vector<TrianglePair> nearPairs(const Body& mover, const Body& obstacle, double distance,
                                    std::size_t most) {
  std::vector<TrianglePair> pairs;
  double limit = 1;
  const auto test = [&](std::uint32_t mine, std::uint32_t theirs) {
    const PlacedPair placed(mover, obstacle, {mine, theirs});
    if (separation(placed.mover, placed.obstacle).distance < distance) pairs.push_back({mine, theirs});
    if (pairs.size() >= most) limit = -1;
  };
  walkPairs({{mover}, obstacle, distance}, limit, std::ref(test));
  return pairs;
}

}  // namespace jostle
