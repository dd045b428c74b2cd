#include "dressing/audit/joint_shape.h"

#include "contact/gap.h"

namespace jostle {

JointShape::JointShape(const World& world, std::span<const ObjectId> parts)
    : instance_(world.instance(parts[0])) {
  for (const ObjectId id : parts) gap_ = std::min(gap_, gapOf(world, world.instance(id)));
  if (parts.size() == 1) return;
  const Vec3 origin = instance_.centre();
  std::vector<Vec3> points;
  std::vector<Corners> triangles;
  for (const ObjectId id : parts) {
    const Affine matrix = shifted(world.instance(id).matrix, -origin);
    const bool is_mirrored = determinant(matrix.linear) < 0;
    const auto first = static_cast<std::uint32_t>(points.size());
    for (const Vec3 point : world.mesh(id).points()) points.push_back(matrix * point);
    for (const Corners& c : world.mesh(id).triangles())
      triangles.push_back({first + c[0], first + c[is_mirrored ? 2 : 1], first + c[is_mirrored ? 1 : 2]});
  }
  instance_ = {&merged_.emplace(std::move(points), std::move(triangles)).data(), {{}, origin}};
}

}  // namespace jostle
