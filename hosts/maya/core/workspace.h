// The engine's scene for one gesture or command. Matrices and boxes are read afresh each time, so nothing
// can be stale; triangles and trees come from the host's cache.
#pragma once

#include <map>

#include "core/edit.h"
#include "core/fixed.h"
#include "core/handle.h"
#include "core/mover.h"
#include "core/options.h"
#include "jostle/query.h"

namespace jostle::maya {

/// A mover, and everything that follows it.
struct Held {
  Mover mover;
  /// The first has no triangles, and stands for the mover's frame.
  std::vector<ObjectId> ids;
};

struct Workspace {
  /// `selection` is in Maya's order, with the lead object last. What is in `only`, if it is given, and not in
  /// the ignore set is an obstacle.
  Workspace(Host& host, std::span<const Path> selection, const Options& options, bool pushing = false,
            const std::optional<std::vector<Path>>& only = {});

  /// Holds the props that rest on the selection too, if this tool is free to move them.
  void carry(Host& host, Tool tool);

  /// Writes the engine's result to the host: all of it, or none if it throws.
  void show();
  /// Puts the host's objects back.
  void restore();
  /// What is shown, as an undo step.
  Edit commit(Host& host);
  [[nodiscard]] std::vector<ObjectId> selectedIds() const;
  /// What is carried.
  [[nodiscard]] std::span<const Held> load() const { return std::span(held).subspan(selected, carried); }
  /// What the selection may shove along.
  [[nodiscard]] std::span<const Held> pushable() const { return std::span(held).subspan(selected + carried); }
  /// The ids of the selection, and then those of its load.
  [[nodiscard]] std::vector<ObjectId> movingIds() const;
  /// Of the selection's triangles, in the world.
  [[nodiscard]] std::optional<Vec3> centre() const;
  [[nodiscard]] const Path& pathOf(ObjectId id) const { return paths[static_cast<std::size_t>(id)]; }
  /// The shapes at or beneath these paths, in ascending order.
  [[nodiscard]] std::vector<ObjectId> idsUnder(std::span<const Path> roots) const;
  /// Returns what the ray meets within the length of its direction. The engine's ray meets just what props
  /// will, USD prims included.
  [[nodiscard]] std::optional<RayHit> surfaceAlong(const Ray& ray,
                                                   std::span<const ObjectId> ignore = {}) const;

  FixedSet fixed;
  Scene scene;
  /// The selection, lead first, then what it carries, and then what it may push.
  std::vector<Held> held;
  std::size_t selected = 0;
  std::size_t carried = 0;
  /// By id. Empty for a frame.
  std::vector<Path> paths;
  std::map<std::string, std::vector<ObjectId>> assets;
};

std::vector<ObjectId> idsOf(std::span<const Held> held);
std::vector<Path> rootsOf(std::span<const Held> held);

/// The lowest and the highest corner. There must be a point.
std::pair<Vec3, Vec3> boundsOf(std::span<const Vec3> points);

}  // namespace jostle::maya
