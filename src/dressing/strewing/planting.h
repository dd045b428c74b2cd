// Planting: setting a prop down at a point of the ground, with no simulation. Strewing and pushing aside
// share it.
#pragma once

#include "dressing/strewing/surface_sampler.h"

namespace jostle {

/// How a prop stands: the lowest fifth of it is its foot, so a tree's is its trunk.
struct Stance {
  Vec3 base;  ///< The middle of the foot's underside.
  double foot_radius = 0;
  double height = 0;
  double size = 0;
};

/// Measures the parts of a prop, which must have triangles, as they stand along a unit direction.
Stance stanceOf(std::span<const MeshInstance> parts, Vec3 up);

/// Returns the ground's normal as a foot of this radius feels it. On a scan, one triangle's normal is mostly
/// noise.
Vec3 meanNormal(const World& world, const GroundPoint& at, double foot_radius);

/// A prop whose base has been put on a point of the ground.
struct Planting {
  std::vector<MeshInstance> parts;
  Stance stance;  ///< Its `base` is that point.
  Vec3 axis;      ///< The unit direction along which it is lowered.
  Vec3 normal;    ///< The ground's.
  double depth = 0;

  /// Returns a box round everywhere that the prop may end.
  [[nodiscard]] Aabb reach() const;
  /// Returns how far the ground may make it rise or fall. Further than that, it would not stand on its foot.
  [[nodiscard]] double play() const;
};

/// Returns the shift at which the prop is bedded to its depth in `grounds`, or nothing if it does not fit the
/// ground there, or would touch one of `others`. Their meshes must be loaded, and then any thread may call
/// this.
std::optional<Vec3> plant(const World& world, const Planting& planting, std::span<const ObjectId> grounds,
                          std::span<const ObjectId> others);

/// Returns how deep a prop is bedded in the ground where it stands now, measured along its axis.
double depthIn(const World& world, const Planting& planting, ObjectId ground);

/// Returns true if the parts, when shifted, would touch one of these objects or have it inside them.
bool isCrowdedBy(const World& world, std::span<const MeshInstance> parts, Vec3 shift,
                 std::span<const ObjectId> others);

/// Returns true if the prop, planted with this shift, is hidden in a solid other than those of the ascending
/// `ignore`.
bool isPlantedInSolid(const World& world, const Planting& planting, Vec3 shift,
                      std::span<const ObjectId> ignore);

}  // namespace jostle
