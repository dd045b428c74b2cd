// Tree against tree: finds the pairs of triangles that may come near each other during a motion.
#pragma once

#include <functional>

#include "collision/body.h"
#include "collision/kernels.h"

namespace jostle {

/// Planes that a whole mover lies in front of. One such plane rules out everything behind it at once,
/// where boxes would have to be compared all over a flat contact. They stay true while the mover only
/// translates, so keep one of these for each mover from one walk to the next.
struct SupportPlanes {
  struct Plane {
    Vec3 normal;
    double lowest;  ///< Of the mesh under `linear`, without its translation.
    int idle_walks = 0;
  };
  const MeshData* mesh = nullptr;
  Mat3 linear;
  std::vector<Plane> planes;
  /// The lanes that led to the pair which last ended a walk. The next walk starts there and goes round,
  /// since what it had passed is the least likely to block.
  std::array<std::uint8_t, 24> trail{};
};

struct PairQuery {
  Motion mover;
  Body obstacle;
  double margin = 0;
  SupportPlanes* planes = nullptr;
  const Kernels* kernels = &supportedKernels().front();
};

/// Takes the mover's triangle and the obstacle's, by their indices in the trees.
using PairVisitor = std::function<void(std::uint32_t, std::uint32_t)>;

/// Visits, roughly earliest first, every pair that comes within the margin at a time from 0 to `limit`,
/// and a few that do not. The visitor may lower `limit`; below zero ends the walk.
void walkPairs(const PairQuery& query, const double& limit, const PairVisitor& visit);

}  // namespace jostle
