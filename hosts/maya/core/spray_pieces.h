// A school's spray as Maya's instancers take it, and as keys for a pool of plain objects.
#pragma once

#include <array>

#include "core/instances.h"

namespace jostle::maya {

/// These numbers are stored, as a jostleSpray node's `kind`.
enum class SprayKind { kDroplets, kRings, kCrowns };
inline constexpr std::array kSprayKinds{SprayKind::kDroplets, SprayKind::kRings, SprayKind::kCrowns};

const SprayShapes& shapesOf(SprayKind kind);

/// Returns the arrays of each kind, with `age`, `strength` and `velocity`. `whole_frame` is as for the fish.
std::array<InstanceArrays, kSprayKinds.size()> sprayInstances(School& school, double time,
                                                              double whole_frame);

/// One object of the pool. It shows one piece after another, and hides as it goes between them. Each of its
/// arrays has an entry for each key.
struct PooledObject {
  std::vector<double> times;
  std::vector<Vec3> positions;
  /// Radians, XYZ.
  std::vector<Vec3> rotations;
  std::vector<Vec3> scales;
  std::vector<double> ages;
  /// Each is 1 or 0, and holds until the next key.
  std::vector<double> visible;
};

struct BakedSpray {
  /// The objects that show each mesh, for the meshes of all the kinds in order.
  std::vector<std::vector<PooledObject>> pools;
  /// The least share of the pieces of any kind that was kept.
  double share = 1;
};

/// What one kind of piece may take of a bake. Past these, Maya and its exporters slow to a crawl.
struct SprayBudget {
  double at_once = 3000;
  double times_frames = 400'000;
};

/// `times` are `step` seconds apart. A kind with more pieces than the budget is thinned evenly.
BakedSpray bakeSpray(School& school, std::span<const double> times, double step,
                     const SprayBudget& budget = {}, const Progress& progress = {});

}  // namespace jostle::maya
