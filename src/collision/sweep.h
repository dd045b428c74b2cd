// Exact questions about two bodies.
#pragma once

#include "collision/advance.h"
#include "collision/pair_walk.h"

namespace jostle {

/// By their indices in the trees.
struct TrianglePair {
  std::uint32_t mover = 0;
  std::uint32_t obstacle = 0;
  friend bool operator==(const TrianglePair&, const TrianglePair&) = default;
};

/// The two triangles, measured from the mover's centre so that far scenes lose no precision.
struct PlacedPair {
  PlacedPair(const Body& mover_body, const Body& obstacle_body, TrianglePair pair);

  Vec3 origin;
  Triangle mover;
  Triangle obstacle;
};

struct Hit {
  TrianglePair pair;
  Impact impact;
};

/// How far each corner of one of the mover's triangles travels.
Triangle velocityOf(const Motion& motion, std::uint32_t triangle);

/// Sweeps from time 0 to `limit`. If anything blocks, returns the pair that halts the motion first and
/// lowers `limit` to that time; the way up to there is clear. A halt at or before `at_once` ends the
/// search, and sets `limit` below zero: nothing is then known to be clear.
std::optional<Hit> sweep(const Motion& mover, const Body& obstacle, Gaps gaps, double& limit,
                         double at_once = 0, SupportPlanes* planes = nullptr);

/// Up to `most` pairs that cross or are nearer than `distance`.
std::vector<TrianglePair> nearPairs(const Body& mover, const Body& obstacle, double distance,
                                    std::size_t most);

inline bool isNear(const Body& mover, const Body& obstacle, double distance) {
  return !nearPairs(mover, obstacle, distance, 1).empty();
}

}  // namespace jostle
