// Checks and stores a keyed mesh.
#include "school/state/keyed_mesh.h"

#include "base/check.h"
#include "base/long_loops.h"
#include "base/progress.h"

namespace jostle {

void KeyedMesh::checkSize(std::size_t keys, std::size_t points) {
  if (keys > 0 && points > kMaxKeyedPoints / keys) {
    refuse("the surface has ", points, " points on each of ", keys, " keys, but the limit is ",
           kMaxKeyedPoints, " in all, which takes 600 MB: use a coarser mesh or fewer frames");
  }
}

KeyedMesh::KeyedMesh(std::size_t keys, std::span<const double> coordinates,
                     std::span<const std::int64_t> indices, const Progress& given_progress) {
  const WatchedProgress progress(given_progress);
  if (keys == 0) refuse("points has no keys");
  if (coordinates.size() % (3 * keys) != 0)
    refuse("points has ", coordinates.size(), " coordinates, which do not divide among ", keys, " keys");
  auto data = std::make_shared<KeyedMeshData>();
  data->keys = keys;
  data->points = coordinates.size() / 3 / keys;
  checkSize(keys, data->points);
  data->offsets.reserve(keys * data->points);
  forEachReporting(keys * data->points, progress, 0, 1, [&](std::size_t k) {
    const Vec3 point{coordinates[3 * k], coordinates[3 * k + 1], coordinates[3 * k + 2]};
    if (!inRange(point)) checkVector(point, element(element("points", k / data->points), k % data->points));
    if (k == 0) data->origin = point;
    const Vec3 offset = point - data->origin;
    data->bounds.include(offset);
    data->offsets.push_back(
        {static_cast<float>(offset.x), static_cast<float>(offset.y), static_cast<float>(offset.z)});
  });
  const Mesh first = Mesh::fromArrays(coordinates.first(3 * data->points), indices);
  data->triangles.assign(first.triangles().begin(), first.triangles().end());
  data_ = std::move(data);
}

KeyedMesh::KeyedMesh(const Stored& stored) {
  const auto& [keys, origin, low, high, offsets, triangles] = stored;
  if (keys == 0 || offsets.size() % keys != 0) refuse("the points do not divide among ", keys, " keys");
  const std::size_t points = offsets.size() / keys;
  checkSize(keys, points);
  checkVector(origin, "origin");
  // Rounding keeps order, so the rounded box holds every rounded offset.
  const auto holds = [](double least, float value, double most) {
    return inRange(least / 2) && inRange(most / 2) && static_cast<float>(least) <= value &&
           value <= static_cast<float>(most);
  };
  auto data = std::make_shared<KeyedMeshData>(KeyedMeshData{keys, points, origin, {}, {low, high}, {}});
  const Aabb& box = data->bounds;
  data->offsets.reserve(offsets.size());
  longLoop(offsets.size(), [&](std::size_t k) {
    const auto& [x, y, z] = data->offsets.emplace_back(stored.offsets[k]);
    if (!holds(box.low.x, x, box.high.x) || !holds(box.low.y, y, box.high.y) ||
        !holds(box.low.z, z, box.high.z))
      refuse("a point lies outside the box that is stored with it");
  });
  for (const auto& [a, b, c] : triangles) {
    if (std::max({a, b, c}) >= points) refuse("a triangle names a point that is not among the ", points);
  }
  data->triangles.assign(triangles.begin(), triangles.end());
  data_ = std::move(data);
}

KeyedMesh::Stored KeyedMesh::stored() const {
  return {data_->keys,        data_->origin,  data_->bounds.low,
          data_->bounds.high, data_->offsets, data_->triangles};
}

std::size_t KeyedMesh::keys() const { return data_->keys; }

}  // namespace jostle
