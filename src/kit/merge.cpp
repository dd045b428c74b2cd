// Merges the shapes of a hierarchy into the one mesh that pouring takes for a prop.
#include <string>

#include "jostle/math.h"
#include "jostle/props.h"

namespace jostle {
namespace {

/// Returns the meshes of the objects, having checked that one mesh can hold them all.
std::vector<Mesh> meshesToMerge(const Scene& scene, std::span<const ObjectId> ids) {
  std::vector<Mesh> meshes;
  std::size_t points = 0, triangles = 0;
  for (const ObjectId id : ids) {
    meshes.push_back(scene.mesh(id));
    points += meshes.back().points().size();
    triangles += meshes.back().triangles().size();
  }
  if (points > Mesh::kMaxPoints || triangles > Mesh::kMaxTriangles) {
    throw InputError("the objects have " + std::to_string(triangles) + " triangles and " +
                     std::to_string(points) + " points, but one mesh holds at most " +
                     std::to_string(Mesh::kMaxTriangles) + " and " + std::to_string(Mesh::kMaxPoints));
  }
  return meshes;
}

}  // namespace

Mesh merge(const Scene& scene, std::span<const ObjectId> ids, const Matrix4& frame) {
  const Affine space = toAffine(frame);
  const Mat3 inward = inverse(space.linear);
  if (!std::isfinite(lengthSq(inward * Vec3{1, 1, 1}) + lengthSq(space.translation)))
    throw InputError("frame is flat or not finite, so it has no inverse");
  if (length({frame[3][0], frame[3][1], frame[3][2]}) > 1e-9)
    throw InputError("frame looks transposed: the translation belongs in the last column");

  const std::vector<Mesh> meshes = meshesToMerge(scene, ids);
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    // The frame's origin is subtracted first, so that a prop far from the world's origin loses no digits.
    const Affine placed = toAffine(scene.matrix(ids[k]));
    const Affine local{inward * placed.linear, inward * (placed.translation - space.translation)};
    const bool mirrored = determinant(local.linear) < 0;
    const auto first = static_cast<std::uint32_t>(points.size());
    for (const Vec3 point : meshes[k].points()) points.push_back(local * point);
    for (const Corners& c : meshes[k].triangles())
      triangles.push_back({first + c[0], first + c[mirrored ? 2 : 1], first + c[mirrored ? 1 : 2]});
  }
  return {std::move(points), std::move(triangles)};
}

}  // namespace jostle
