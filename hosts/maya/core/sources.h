// The props that new ones are instances of. They may be hidden, or lie in a hidden group.
#pragma once

#include "core/mover.h"

namespace jostle::maya {

/// If this set has members, they are what the brush and the menu strew, pour and fill with.
inline constexpr const char* kSourceSet = "jostleSources";

struct Sources {
  /// Throws InputError unless each is a transform with a mesh and free channels.
  Sources(Host& host, std::span<const Path> paths);

  /// The lead is first.
  std::vector<Mover> movers;
  /// Each is scaled and turned as in the world, with its pivot at the origin.
  std::vector<Mesh> meshes;
  /// The diagonal of the largest one's box.
  double size = 0;
};

/// Returns the members of the source set, or the selection if it has none.
std::vector<Path> brushSources(Host& host, std::span<const Path> selection);

/// Returns the diagonal of the box round the mesh, or 0 if it has no points.
double sizeOf(const Mesh& mesh);

}  // namespace jostle::maya
