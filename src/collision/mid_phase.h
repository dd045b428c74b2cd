// The mid phase: walks two OBB trees against each other, to find the pairs of triangles that may come near
// each other during a motion.
#pragma once

#include <functional>

#include "collision/swept_sat.h"
#include "geometry/mesh_instance.h"

namespace jostle {

/// Planes that a whole mover lies in front of. One such plane rules out everything behind it at once,
/// where boxes would have to be compared all over a flat contact. They stay true while the mover only
/// translates, so keep one of these for each mover from one walk to the next.
struct SupportPlanes {
  struct Plane {
    Vec3 normal;
    double lowest;  ///< How low the mesh reaches along the normal, under `linear` and with no translation.
    int idle_walks = 0;  ///< The walks since this plane last cut one short.
  };
  const MeshData* mesh = nullptr;
  Mat3 linear;
  std::vector<Plane> planes;
  /// The searches that found no plane, or an idle one, since a plane last cut a walk short.
  std::size_t wasted_searches = 0;
  /// The lanes that led to the pair which last ended a walk. The next walk starts there and goes round,
  /// since what it had passed is the least likely to block.
  std::array<std::uint8_t, 24> trail{};
};

struct MidPhaseQuery {
  Motion mover;
  MeshInstance obstacle;
  double margin = 0;
  SupportPlanes* planes = nullptr;
  const SatKernels* kernels = &supportedSatKernels().front();
};

/// Takes the mover's triangle and the obstacle's, by their indices in the trees.
using PairVisitor = std::function<void(std::uint32_t, std::uint32_t)>;

/// Visits, roughly earliest first, every pair that comes within the margin at a time from 0 to `limit`,
/// and a few that do not. The visitor may lower `limit`, and below zero it ends the walk.
/// The mover must have triangles.
void forEachCandidatePair(const MidPhaseQuery& query, const double& limit, const PairVisitor& visit);

}  // namespace jostle
