#include "collision/shape_cast.h"

#include <utility>

namespace jostle {
namespace {

/// A long slide is first cast this many gaps only. A mover that is pressed on rough ground mostly hits within
/// them, and a short walk finds that without looking at all that lies further on.
constexpr double kShortCastGaps = 50;
/// If that cast is clear it was wasted, so the slide must be much longer, and the mover dense enough to gain.
constexpr double kLongCastGaps = 16 * kShortCastGaps;
constexpr std::size_t kDenseMoverTriangles = 4096;

}  // namespace

PlacedPair::PlacedPair(const MeshInstance& mover_instance, const MeshInstance& obstacle_instance,
                       TrianglePair pair)
    : origin(mover_instance.centre()),
      mover(shifted(mover_instance, -origin).triangle(pair.mover)),
      obstacle(shifted(obstacle_instance, -origin).triangle(pair.obstacle)) {}

Triangle velocityOf(const Motion& motion, std::uint32_t triangle) {
  const Vec3 travel = motion.change.translation;
  return motion.deforms() ? motion.change * motion.start.mesh->tree().triangle(triangle)
                          : Triangle{travel, travel, travel};
}

std::optional<ShapeHit> castShape(const Motion& mover, const MeshInstance& obstacle, Gaps gaps, double& limit,
                                  double at_once, SupportPlanes* planes) {
  std::optional<ShapeHit> first;
  const auto test = [&](std::uint32_t mine, std::uint32_t theirs) {
    const PlacedPair placed(mover.start, obstacle, {mine, theirs});
    const auto impact = timeOfImpact(placed.mover, velocityOf(mover, mine), placed.obstacle,
                                     closestPoints(placed.mover, placed.obstacle), gaps, limit);
    if (!impact) return;
    first = {{mine, theirs}, *impact};
    limit = impact->halt <= at_once ? -1 : impact->halt;
  };
  const MidPhaseQuery query{mover, obstacle, gaps.stop, planes};
  if (planes != nullptr && mover.start.mesh->tree().size() >= kDenseMoverTriangles && !mover.deforms()) {
    if (const double way = length(mover.change.translation) / gaps.rest; way * limit > kLongCastGaps) {
      const double whole = std::exchange(limit, kShortCastGaps / way);
      forEachCandidatePair(query, limit, std::ref(test));
      if (first) return first;
      limit = whole;
    }
  }
  forEachCandidatePair(query, limit, std::ref(test));
  return first;
}

std::vector<TrianglePair> nearPairs(const MeshInstance& mover, const MeshInstance& obstacle, double distance,
                                    std::size_t most) {
  std::vector<TrianglePair> pairs;
  double limit = 1;
  const auto test = [&](std::uint32_t mine, std::uint32_t theirs) {
    const PlacedPair placed(mover, obstacle, {mine, theirs});
    if (closestPoints(placed.mover, placed.obstacle).distance < distance) pairs.push_back({mine, theirs});
    if (pairs.size() >= most) limit = -1;
  };
  forEachCandidatePair({{mover}, obstacle, distance}, limit, std::ref(test));
  return pairs;
}

}  // namespace jostle
