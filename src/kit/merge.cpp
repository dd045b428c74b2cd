// Merges the shapes of a hierarchy into the one mesh that pouring takes for a prop.
#include <string>

#include "jostle/math.h"
#include "jostle/props.h"

namespace jostle {
namespace {

/// The merging takes about this share of the time, and the checks on the new mesh the rest.
constexpr double kMergingShare = 0.7;
/// Progress is reported each time that this many more points or triangles are merged.
constexpr std::size_t kMergedPerReport = 8192;

/// The meshes of the objects, and how much they hold in all.
struct MeshesToMerge {
  std::vector<Mesh> meshes;
  std::size_t points = 0;
  std::size_t triangles = 0;
};

/// Also checks that one mesh can hold them all.
MeshesToMerge meshesToMerge(const Scene& scene, std::span<const ObjectId> ids) {
  MeshesToMerge found;
  auto& [meshes, points, triangles] = found;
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
  return found;
}

}  // namespace

Mesh merge(const Scene& scene, std::span<const ObjectId> ids, const Matrix4& frame,
           const Progress& progress) {
  const Affine space = toAffine(frame);
  const Mat3 inward = inverse(space.linear);
  if (!std::isfinite(lengthSq(inward * Vec3{1, 1, 1}) + lengthSq(space.translation)))
    throw InputError("frame is flat or not finite, so it has no inverse");
  if (length({frame[3][0], frame[3][1], frame[3][2]}) > 1e-9)
    throw InputError("frame looks transposed: the translation belongs in the last column");

  const MeshesToMerge all = meshesToMerge(scene, ids);
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  points.reserve(all.points);
  triangles.reserve(all.triangles);
  const auto reportSeldom = [&] {
    const std::size_t done = points.size() + triangles.size();
    if (done % kMergedPerReport != 0 || !progress) return;
    if (!progress(kMergingShare * (static_cast<double>(done) / (all.points + all.triangles))))
      throw Cancelled();
  };
  for (std::size_t k = 0; k < ids.size(); ++k) {
    // The frame's origin is subtracted first, so that a prop far from the world's origin loses no digits.
    const Affine placed = toAffine(scene.matrix(ids[k]));
    const Affine local{inward * placed.linear, inward * (placed.translation - space.translation)};
    const bool mirrored = determinant(local.linear) < 0;
    const auto first = static_cast<std::uint32_t>(points.size());
    for (const Vec3 point : all.meshes[k].points()) {
      points.push_back(local * point);
      reportSeldom();
    }
    for (const Corners& c : all.meshes[k].triangles()) {
      triangles.push_back({first + c[0], first + c[mirrored ? 2 : 1], first + c[mirrored ? 1 : 2]});
      reportSeldom();
    }
  }
  return {std::move(points), std::move(triangles),
          [&](double share) { return !progress || progress(kMergingShare + (1 - kMergingShare) * share); }};
}

}  // namespace jostle
