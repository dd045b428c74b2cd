// Strewing props over surfaces, and the dabs of a brush that edit what was strewn.
//
// Each call is a transaction: it is refused while a Drag is open, and one that fails or is cancelled changes
// nothing. No callback may call the scene.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "jostle/dressing.h"
#include "jostle/seating.h"

namespace jostle {

/// Returns a share from 0 to 1 for each of these world points: how thickly props lie there.
using Density = std::function<std::vector<double>(std::span<const Vec3>)>;

/// A density that is painted on one of the surfaces, as a vertex group or a colour set is.
struct DensityMask {
  ObjectId object = 0;
  /// A share from 0 to 1 for each point of the object's mesh. They are blended across each triangle.
  std::vector<double> shares;
};

struct StrewOptions {
  /// Up to 1,000,000.
  std::int64_t count = 60;
  std::uint64_t seed = 1;
  /// Give both or neither. Props are then set down only within this ball.
  std::optional<Vec3> centre;
  std::optional<double> radius;
  /// Each prop's size lies within this share of its mesh's, from 0 up to but not including 1.
  double size_variation = 0;
  /// How deep each prop beds into the ground, as a share of its own size, from 0 to 0.5.
  double bed = 0;
  /// 0 stands a prop along the scene's up, and 1 along the ground's normal.
  double align = 1;
  /// The steepest ground, in radians. Walls, which are steeper than 84 degrees, never get props.
  std::optional<double> max_slope;
  /// The least distance between the middles of the bases of the new props.
  double spacing = 0;
  /// Objects that `spacing` is also kept from, such as the props of a brush's earlier dabs.
  std::vector<ObjectId> spaced_from;
  /// None for even shares, or one for each mesh: how common it is.
  std::vector<double> weights;
  /// None, or one for each mesh: how it is scaled and stands on level ground. Translation is ignored. With
  /// none, a mesh's +Y is its up.
  std::vector<Matrix4> matrices;
  Density density;
  /// A surface with no mask has a share of 1 everywhere. A mask and `density` multiply.
  std::vector<DensityMask> masks;
};

/// Sets new instances of the meshes down on the objects in `on`, evenly by area and each turned at random
/// about its up, and returns their ids. Each touches one of `on`, crosses nothing but what `bed` asks for,
/// and is never on or inside another object. Fewer than `count` come back when no room is left.
std::vector<ObjectId> strew(Scene& scene, std::span<const Mesh> meshes, std::span<const ObjectId> on,
                            const StrewOptions& options = {}, const Progress& progress = {});

/// One dab of a brush that edits. It acts on the props whose middles or bases lie within a ball.
struct Dab {
  Vec3 centre;
  double radius = 1;
  /// The share of those props that it acts on, from 0 to 1. The seed and a prop's first id decide whether it
  /// is among them, so dabs with one seed thin an area once, however often they pass over it.
  double strength = 1;
  std::uint64_t seed = 1;
  /// The way that the brush is moving, at any length. pushAside() then moves props to the sides of the
  /// stroke, and not ahead of it, where the next dab would push them again.
  Vec3 heading;
  /// Says which objects are the brush's own props. Without one, every object that is smaller than the ball's
  /// diameter is, and so the ground is not.
  PropOf own;
  /// Says which objects may fall when a prop is taken from under them. Without one, all may.
  PropOf loose;
  SettleOptions settle;
};

/// Ids, in ascending order.
struct DabResult {
  std::vector<ObjectId> removed;
  std::vector<ObjectId> moved;
  /// The props that pushAside() should have moved, but could not.
  std::vector<ObjectId> left;
};

/// Removes props, and settles whatever rested on them.
DabResult erase(Scene& scene, const Dab& dab, const Progress& progress = {});

/// Moves props out of the ball, to the nearest room beyond its rim, and settles whatever rested on them. Each
/// is seated there as it sat before: as deeply bedded, and leaning as much to the ground. One that a wall
/// holds back, or that finds no room, stays.
DabResult pushAside(Scene& scene, const Dab& dab, const Progress& progress = {});

}  // namespace jostle
