// The shape cast, and other exact questions about two mesh instances. Each runs the mid phase, and then the
// narrow phase on the pairs of triangles that it finds.
#pragma once

#include "collision/mid_phase.h"
#include "collision/time_of_impact.h"

namespace jostle {

/// One triangle of the mover and one of the obstacle, by their indices in the trees.
struct TrianglePair {
  std::uint32_t mover = 0;
  std::uint32_t obstacle = 0;
  friend bool operator==(const TrianglePair&, const TrianglePair&) = default;
};

/// The two triangles of a pair, measured from the mover's centre so that far scenes lose no precision.
struct PlacedPair {
  PlacedPair(const MeshInstance& mover_instance, const MeshInstance& obstacle_instance, TrianglePair pair);

  Vec3 origin;
  Triangle mover;
  Triangle obstacle;
};

struct ShapeHit {
  TrianglePair pair;
  Impact impact;
};

/// Returns how far each corner of one of the mover's triangles travels.
Triangle velocityOf(const Motion& motion, std::uint32_t triangle);

/// Sweeps the mover from time 0 to `limit`. If anything blocks, returns the pair that halts the motion first
/// and lowers `limit` to that time; the way up to there is clear. A halt at or before `at_once` ends the
/// search, and sets `limit` below zero: nothing is then known to be clear.
std::optional<ShapeHit> castShape(const Motion& mover, const MeshInstance& obstacle, Gaps gaps, double& limit,
                                  double at_once = 0, SupportPlanes* planes = nullptr);

/// Returns up to `most` pairs that cross or are nearer than `distance`.
std::vector<TrianglePair> nearPairs(const MeshInstance& mover, const MeshInstance& obstacle, double distance,
                                    std::size_t most);

/// Returns true if the two cross or are nearer than `distance`.
inline bool isNear(const MeshInstance& mover, const MeshInstance& obstacle, double distance) {
  return !nearPairs(mover, obstacle, distance, 1).empty();
}

}  // namespace jostle
