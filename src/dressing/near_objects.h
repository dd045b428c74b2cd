// The search for all the pairs of objects in a scene that may be near each other.
#pragma once

#include <functional>

#include "scene/world.h"

namespace jostle {

/// Two objects. Of two that have the same size, the later one counts as the smaller.
struct ObjectPair {
  ObjectId small = 0;
  ObjectId large = 0;
};

ObjectPair pairBySize(const World& world, ObjectId a, ObjectId b);

struct PairSearch {
  /// Returns how far from the smaller object's box the larger one's may be.
  std::function<double(const MeshInstance&)> reach;
  /// Says whether a pair is of interest. It is asked before any mesh on demand is.
  std::function<bool(ObjectId, ObjectId)> wants;
  /// Says whether an object is in no pair of interest. This is optional.
  std::function<bool(ObjectId)> skips{};
};

/// Returns how many of `count` items to take at a time, so that progress is even and memory is bounded.
std::size_t batchSizeFor(std::size_t count);

/// Visits each pair once. Both objects have triangles, and their meshes are loaded, so the visitor may test a
/// batch in parallel.
void forEachBatchOfPairs(const World& world, const PairSearch& search, const Progress& progress,
                         const std::function<void(std::span<const ObjectPair>)>& visit);

}  // namespace jostle
