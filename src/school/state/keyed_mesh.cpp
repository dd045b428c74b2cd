// Checks and stores a keyed mesh.
#include "school/state/keyed_mesh.h"

#include "base/check.h"

namespace jostle {

void KeyedMesh::checkSize(std::size_t keys, std::size_t points) {
  if (keys > 0 && points > kMaxKeyedPoints / keys) {
    refuse("the surface has ", points, " points on each of ", keys, " keys, but the limit is ",
           kMaxKeyedPoints, " in all, which takes 600 MB: use a coarser mesh or fewer frames");
  }
}

KeyedMesh::KeyedMesh(std::size_t keys, std::span<const double> coordinates,
                     std::span<const std::int64_t> indices) {
  if (keys == 0) refuse("points has no keys");
  if (coordinates.size() % (3 * keys) != 0)
    refuse("points has ", coordinates.size(), " coordinates, which do not divide among ", keys, " keys");
  auto data = std::make_shared<KeyedMeshData>();
  data->keys = keys;
  data->points = coordinates.size() / 3 / keys;
  checkSize(keys, data->points);
  data->offsets.reserve(keys * data->points);
  for (std::size_t k = 0; k < keys * data->points; ++k) {
    const Vec3 point{coordinates[3 * k], coordinates[3 * k + 1], coordinates[3 * k + 2]};
    if (!inRange(point)) checkVector(point, element(element("points", k / data->points), k % data->points));
    if (k == 0) data->origin = point;
    const Vec3 offset = point - data->origin;
    data->bounds.include(offset);
    data->offsets.push_back(
        {static_cast<float>(offset.x), static_cast<float>(offset.y), static_cast<float>(offset.z)});
  }
  const Mesh first = Mesh::fromArrays(coordinates.first(3 * data->points), indices);
  data->triangles.assign(first.triangles().begin(), first.triangles().end());
  data_ = std::move(data);
}

std::size_t KeyedMesh::keys() const { return data_->keys; }

}  // namespace jostle
