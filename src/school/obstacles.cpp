#include "school/obstacles.h"

#include "collision/probe.h"

namespace jostle::school {

Obstacles::Obstacles(const Scene& scene, Vec3 origin, const Mat3& inward) {
  SceneState& state = *scene.state();
  const std::lock_guard lock(state.mutex);
  for (ObjectId id = 0; id < state.world.idLimit(); ++id) {
    if (!state.world.hasTriangles(id)) continue;  // asked for here, so that no worker thread has to
    world_.add(state.world.mesh(id), Affine{inward, {}} * shifted(state.world.body(id).matrix, -origin));
  }
  world_.refresh();
}

bool Obstacles::isClear(Vec3 from, Vec3 to, double radius) const {
  double limit = 1;
  const Vec3 travel = to - from;
  const auto test = [&](const Triangle& triangle, std::uint32_t) {
    if (separation({{{}, travel, travel}}, triangle).distance < radius) limit = -1;
  };
  world_.index().cast(grown({from, from}, radius), travel, limit, [&](ObjectId id) {
    walkTriangles(world_.body(id), {from, travel, radius}, limit, std::ref(test));
  });
  return limit > 0;
}

double Obstacles::freeRadius(Vec3 point, double most) const {
  // The true nearest point would mean measuring many triangles; any one that is too near ends each try.
  for (const double share : {1.0, 0.5, 0.25}) {
    if (isClear(point, point, most * share)) return most * share;
  }
  return 0;
}

std::optional<Obstacles::Sighting> Obstacles::look(Vec3 from, Vec3 direction, double range) const {
  const auto hit = castRay(world_, from, direction, range);
  if (!hit) return {};
  const Vec3 normal = world_.body(hit->object).normal(hit->triangle);
  return Sighting{hit->time, dot(normal, direction) > 0 ? -normal : normal};
}

}  // namespace jostle::school
