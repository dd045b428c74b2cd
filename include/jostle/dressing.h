// Dressing a set: find what crosses, untangle it, let things fall, and pour new ones.
//
// All of it works on the exact triangles and keeps the drag's promise: no new crossing, ever. The calls
// that move things are refused while a Drag is open, and one that is cancelled changes nothing. Each has a
// form for groups, whose objects move as one, as a parent and its children should. A call that is given
// `reasons` fills it with why each prop was left.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "jostle/mesh.h"
#include "jostle/reasons.h"
#include "jostle/scene.h"
#include "jostle/types.h"

namespace jostle {

/// The pairs of which one reaches into the other by more than 1e-4 of the smaller's size: lower id first,
/// in ascending order. Resting contact and an exact fit are no overlap; twins and pieces that share part of a
/// face from the same side are. Objects of one group, such as the shapes of an asset, are not compared.
std::vector<std::pair<ObjectId, ObjectId>> overlaps(const Scene& scene,
                                                    std::span<const std::vector<ObjectId>> groups = {},
                                                    const Progress& progress = {});

/// Moves each object that overlaps something the shortest way clear, but never down through the ground.
/// Returns those that are now clear, in the order given; the others have not moved.
std::vector<ObjectId> separate(Scene& scene, std::span<const ObjectId> ids, const Progress& progress = {},
                               Reasons<ObjectId>* reasons = nullptr);
/// Returns the indices of the groups that are now clear.
std::vector<std::size_t> separateGroups(Scene& scene, std::span<const std::vector<ObjectId>> groups,
                                        const Progress& progress = {},
                                        Reasons<std::size_t>* reasons = nullptr);

struct SettleOptions {
  /// The tangent of the steepest slope that things stay on, from 0 to 10.
  double friction = 0.6;
  /// Nothing turns, so that trees and posts stay as they stand.
  bool upright = false;
  /// How deep each prop beds into the ground, as a share of its own size, from 0 to 0.5.
  double bed = 0;
};

/// Lets objects fall, tip and come to a rest in which they could really stand, on each other too. Returns
/// those that landed, in the order given; one with nothing beneath it, or with no triangles, stays where it
/// is.
std::vector<ObjectId> settle(Scene& scene, std::span<const ObjectId> ids, const SettleOptions& options = {},
                             const Progress& progress = {}, Reasons<ObjectId>* reasons = nullptr);
/// Returns the indices of the groups that landed.
std::vector<std::size_t> settleGroups(Scene& scene, std::span<const std::vector<ObjectId>> groups,
                                      const SettleOptions& options = {}, const Progress& progress = {},
                                      Reasons<std::size_t>* reasons = nullptr);

struct ScatterOptions {
  /// Up to 100,000.
  std::int64_t count = 60;
  /// The level disc that they are poured from. Where it is crowded, they start above it.
  Vec3 centre;
  double radius = 1;
  std::uint64_t seed = 1;
  /// Each prop's size lies within this share of its mesh's, from 0 up to but not including 1.
  double size_variation = 0;
  /// None, or one for each mesh: how it is scaled and stood up before it is turned. Translation is ignored.
  std::vector<Matrix4> matrices;
  /// With `upright`, props are turned about the up direction alone.
  SettleOptions settle;
};

/// Pours new instances of the meshes, in even shares and turned at random, and returns their ids; Scene::mesh
/// tells which is which. One that finds nothing to land on is left out. The same seed gives the same heap.
std::vector<ObjectId> scatter(Scene& scene, std::span<const Mesh> meshes, const ScatterOptions& options,
                              const Progress& progress = {}, Reasons<ObjectId>* reasons = nullptr);

struct FillOptions {
  std::uint64_t seed = 1;
  /// These two are as in ScatterOptions.
  double size_variation = 0;
  std::vector<Matrix4> matrices;
  /// Its `bed` is not used.
  SettleOptions settle;
};

/// Pours new instances of the meshes into a container, which may be made of several objects, until the heap
/// reaches the rim. Nothing spills. Returns the new ids. It refuses a container with no inside, one that no
/// prop fits into, and one that would take more than 100,000.
std::vector<ObjectId> fill(Scene& scene, std::span<const Mesh> meshes, std::span<const ObjectId> container,
                           const FillOptions& options = {}, const Progress& progress = {},
                           Reasons<ObjectId>* reasons = nullptr);

}  // namespace jostle
