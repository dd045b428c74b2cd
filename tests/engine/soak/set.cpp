#include "set.h"

#include "../shapes.h"
#include "jostle/drag.h"

namespace jostle::testing {
namespace {

Affine randomWorld(Random& random) {
  const double unit = random.chance(0.5) ? 1 : std::pow(10, random.uniform(-7, 7));
  const Mat3 turn = random.chance(0.5) ? Mat3{} : randomTurn(random);
  const double distance = random.chance(0.7) ? 0 : std::pow(10, random.uniform(0, 6));
  return {turn * unit, random.direction() * (distance * unit)};
}

/// The same surface, with faces that are repeated, flipped, or collapsed to an edge or a point.
Mesh spoiled(const Mesh& mesh, Random& random) {
  std::vector<Corners> triangles;
  for (const Corners& c : mesh.triangles()) {
    triangles.push_back(c);
    const std::array<Corners, 4> extra{{c, {c[2], c[1], c[0]}, {c[0], c[1], c[1]}, {c[2], c[2], c[2]}}};
    if (random.chance(0.3)) triangles.push_back(extra[random.below(4)]);
  }
  return {{mesh.points().begin(), mesh.points().end()}, triangles};
}

Vec3 onGrid(Random& random) { return {random.below(5) - 2.0, 0.5 + random.below(2), random.below(3) - 1.0}; }

}  // namespace

Set::Set(Random& random) : world_(randomWorld(random)), scene(offset({0, 1, 0})) {
  add(box({kRoom, kRoom, -kRoom}), {{}, {0, kRoom / 2, 0}}, random);  // mirrored, so that it faces inward
  for (int count = 3 + random.below(7); count > 0; --count) addProp(random);
  if (random.chance(0.6)) drop(scene, props());
}

ObjectId Set::add(const Mesh& surface, const Affine& matrix, Random& random) {
  const ObjectId id =
      scene.add(random.chance(0.3) ? spoiled(surface, random) : surface, toMatrix(world_ * matrix));
  surfaces.emplace(id, surface);
  return id;
}

ObjectId Set::addProp(Random& random) {
  if (random.chance(0.25)) {  // kit pieces, exactly flush with the floor and each other
    const Vec3 place = onGrid(random);
    return add(box(), {{}, place}, random);
  }
  const Mesh surface = randomProp(random);
  const double size = random.chance(0.85) ? 1 : std::pow(10, random.uniform(-2, 0.2));
  const Mat3 linear = randomLinear(random) * size;
  const Vec3 place{random.uniform(-2, 2), random.uniform(random.chance(0.1) ? 0.2 : 2, 7),
                   random.uniform(-2, 2)};
  return add(surface, {linear, place}, random);
}

std::optional<ObjectId> Set::edit(Random& random, std::span<const ObjectId> held) {
  const std::vector<ObjectId> ids = props();
  const ObjectId id = ids[random.below(static_cast<int>(ids.size()))];
  const int kind = random.below(4);
  if (kind == 0 && ids.size() < 12) return addProp(random);
  if (kind == 1 && ids.size() < 12) {
    const ObjectId twin = scene.add(scene.mesh(id), scene.matrix(id));
    surfaces.emplace(twin, surfaces.at(id));
    return twin;
  }
  if (std::find(held.begin(), held.end(), id) != held.end()) return {};
  if (kind == 2 && ids.size() > 3) {
    scene.remove(id);
    surfaces.erase(id);
  } else {
    scene.setMatrix(id,
                    toMatrix({toAffine(scene.matrix(id)).linear, point(random.inBall(2) + Vec3{0, 4, 0})}));
  }
  return id;
}

Affine Set::matrix(ObjectId id) const {
  const Affine placed = toAffine(scene.matrix(id));
  const Mat3 back = inverse(world_.linear);
  return {back * placed.linear, back * (placed.translation - world_.translation)};
}

std::vector<ObjectId> Set::props() const {
  std::vector<ObjectId> ids = scene.ids();
  ids.erase(ids.begin());
  return ids;
}

}  // namespace jostle::testing
