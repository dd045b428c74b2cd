#include "scene/query.h"

#include "base/check.h"
#include "jostle/query.h"
#include "scene/groups.h"

namespace jostle {
namespace {

template <class IsPassed>
std::optional<WorldHit> castAmongObjects(const World& world, const Ray& ray, const IsPassed& is_passed,
                                         const WideBvh* wide) {
  std::optional<TriangleHit> nearest;
  ObjectId object = 0;
  Ray rest = ray;
  const auto visit = [&](ObjectId id) {
    if (is_passed(id)) return;
    const std::optional<TriangleHit> hit = castRay(world.instance(id), rest);
    if (!hit || (nearest && std::pair(hit->time, id) > std::pair(nearest->time, object))) return;
    nearest = hit;
    object = id;
    // The limit stays just beyond the hit, so that a tie is seen whichever object comes first.
    rest.limit = ray.any_hit ? -1 : hit->time * (1 + 1e-15) + 1e-300;
  };
  if (wide != nullptr) {
    wide->castRay(ray.origin, ray.travel, rest.limit, visit);
  } else {
    const double rounding = 1e-12 * (largest(abs(ray.origin)) + largest(abs(ray.travel)));
    world.broadPhase().cast(grown({ray.origin, ray.origin}, rounding), ray.travel, rest.limit, visit);
  }
  if (!nearest) return {};
  if (ray.any_hit) return WorldHit{object, nearest->time, {}};

  // Measuring again in world space removes the error of an inverted matrix.
  const MeshInstance instance = world.instance(object);
  const double time = timeToPlane(shifted(instance, -ray.origin).triangle(nearest->triangle), ray.travel);
  const Vec3 normal = instance.normal(nearest->triangle);
  return WorldHit{object, time >= 0 && time < kInfinity ? time : nearest->time,
                  dot(normal, ray.travel) > 0 ? -normal : normal, nearest->triangle};
}

}  // namespace

std::optional<WorldHit> castRay(const World& world, const Ray& ray, std::span<const ObjectId> ignore,
                                const WideBvh* wide) {
  JOSTLE_ASSERT(std::is_sorted(ignore.begin(), ignore.end()));
  const auto isIgnored = [&](ObjectId id) { return std::binary_search(ignore.begin(), ignore.end(), id); };
  return castAmongObjects(world, ray, isIgnored, wide);
}

std::optional<WorldHit> castRayPast(const World& world, const Ray& ray,
                                    const std::function<bool(ObjectId)>& is_passed) {
  return castAmongObjects(world, ray, is_passed, nullptr);
}

Vec3 nearestCorner(const World& world, const WorldHit& hit, Vec3 point) {
  const Triangle corners = world.instance(hit.object).triangle(hit.triangle);
  return *std::min_element(corners.begin(), corners.end(),
                           [&](Vec3 a, Vec3 b) { return lengthSq(a - point) < lengthSq(b - point); });
}

std::optional<RayHit> cast(const Scene& scene, Vec3 origin, Vec3 direction, std::span<const ObjectId> ignore,
                           const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  checkVector(origin, "origin");
  const Vec3 travel = checkedDirection(direction, "direction");
  SceneState& state = *scene.state();
  const SceneCall call(state, SceneCall::kSearchPaused);
  checkIds(state, ignore, "ignore");
  std::vector<ObjectId> ignored(ignore.begin(), ignore.end());
  std::sort(ignored.begin(), ignored.end());
  state.world.refresh();
  const std::optional<WorldHit> hit = castRay(state.world, {origin, travel}, ignored);
  if (!hit) return {};
  const Vec3 point = origin + travel * hit->time;
  return RayHit{hit->object, point, hit->time, hit->normal, nearestCorner(state.world, *hit, point)};
}

}  // namespace jostle
