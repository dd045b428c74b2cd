// Questions about what objects stand on, and what stands on them.
#include "dressing/footing.h"

#include "contact/bearing.h"
#include "contact/load.h"

namespace jostle {

std::vector<MeshInstance> instancesOf(const World& world, std::span<const ObjectId> ids) {
  std::vector<MeshInstance> instances;
  for (const ObjectId id : ids) {
    if (world.hasTriangles(id)) instances.push_back(world.instance(id));
  }
  return instances;
}

std::vector<ObjectId> sortedUnion(std::span<const ObjectId> some, std::span<const ObjectId> others) {
  std::vector<ObjectId> all(some.begin(), some.end());
  all.insert(all.end(), others.begin(), others.end());
  std::sort(all.begin(), all.end());
  return all;
}

double sizeOf(const World& world, std::span<const ObjectId> ids) {
  double size = 0;
  for (const MeshInstance& instance : instancesOf(world, ids)) size = std::max(size, instance.size());
  return size;
}

double wholeSizeOf(std::span<const MeshInstance> parts) {
  if (parts.size() < 2) return parts.empty() ? 0 : parts[0].size();
  const Affine to_own{transposed(ownAxes(parts[0].matrix.linear)), {}};
  Aabb box;
  for (const MeshInstance& part : parts)
    box = merged(box, transformed(part.mesh->bounds, to_own * part.matrix));
  return length(box.extent());
}

bool isOverGround(const World& world, std::span<const ObjectId> ids, std::span<const ObjectId> ignore,
                  std::span<const ObjectId> hollow) {
  const std::vector<MeshInstance> instances = instancesOf(world, ids);
  const Vec3 base = baseOf(instances, world.up());
  // The ray starts halfway up, since the base may be bedded or on a slope.
  const double height = dot(baseOf(instances, -world.up()) - base, world.up()) / 2;
  const auto hit = castRay(world, {base + world.up() * height, -world.up()}, sortedUnion(ids, ignore));
  return hit && (hit->time < height + sizeOf(world, ids) / 4 ||
                 std::find(hollow.begin(), hollow.end(), hit->object) != hollow.end());
}

bool restsOnSomething(const World& world, std::span<const ObjectId> ids, std::span<const ObjectId> ignore) {
  const std::vector<ObjectId> left_out = sortedUnion(ids, ignore);
  const std::vector<MeshInstance> instances = instancesOf(world, ids);
  return std::any_of(instances.begin(), instances.end(),
                     [&](const MeshInstance& instance) { return isHeldUp(world, instance, left_out); });
}

std::vector<ObjectId> restingOn(const Scene& scene, std::span<const ObjectId> ids, const PropOf& prop_of,
                                const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  SceneState& state = *scene.state();
  const SceneCall call(state);
  checkIds(state, ids, "ids");
  state.world.refresh();
  return findLoad(state.world, ids, {}, prop_of);
}

std::optional<PlumbLine> plumbLine(const Scene& scene, std::span<const ObjectId> ids,
                                   std::span<const ObjectId> ignore) {
  SceneState& state = *scene.state();
  const SceneCall call(state, SceneCall::kSearchPaused);
  checkIds(state, ids, "ids");
  checkIds(state, ignore, "ignore");
  state.world.refresh();
  const World& world = state.world;
  const std::vector<MeshInstance> instances = instancesOf(world, ids);
  if (instances.empty() || restsOnSomething(world, ids, ignore)) return {};
  const Vec3 top = baseOf(instances, world.up());
  const std::optional<WorldHit> hit = castRay(world, {top, -world.up()}, sortedUnion(ids, ignore));
  if (!hit) return {};
  return PlumbLine{top, top - world.up() * hit->time, hit->object};
}

}  // namespace jostle
