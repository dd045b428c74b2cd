// Each pair is found from its smaller object. The pairs of a terrain are then spread over the whole search,
// where the terrain would find them all at once.
#include "dressing/near_objects.h"

#include "base/progress.h"

namespace jostle {

ObjectPair pairBySize(const World& world, ObjectId a, ObjectId b) {
  const bool a_is_small = std::pair(world.instance(a).size(), b) < std::pair(world.instance(b).size(), a);
  return a_is_small ? ObjectPair{a, b} : ObjectPair{b, a};
}

std::size_t batchSizeFor(std::size_t count) { return std::clamp<std::size_t>(count / 64, 2, 1024); }

void forEachBatchOfPairs(const World& world, const PairSearch& search, const Progress& progress,
                         const std::function<void(std::span<const ObjectPair>)>& visit) {
  const std::size_t count = world.slotCount();
  const std::size_t batch = batchSizeFor(count);
  std::vector<ObjectPair> pairs;
  for (std::size_t slot = 0; slot < count; pairs.clear()) {
    const double done = shareOf(slot, count);
    report(progress, done);
    for (std::size_t seen = 0; slot < count && pairs.size() < batch && seen < 2 * batch; ++slot, ++seen) {
      const ObjectId next = world.idAt(slot);
      const auto is_skipped = [&](ObjectId id) { return search.skips && search.skips(id); };
      if (!world.hasBounds(next) || is_skipped(next)) continue;
      const MeshInstance instance = world.instance(next);
      // Meshes on demand are asked for here, since a host can only answer on its own thread.
      world.broadPhase().overlapping(grown(instance.bounds(), search.reach(instance)), [&](ObjectId other) {
        if (other != next && !is_skipped(other) && pairBySize(world, next, other).small == next &&
            search.wants(next, other) && world.hasTriangles(next) && world.hasTriangles(other))
          pairs.push_back({next, other});
      });
    }
    if (!pairs.empty()) visit(pairs);
  }
}

}  // namespace jostle
