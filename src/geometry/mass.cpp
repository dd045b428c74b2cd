// Summing signed tetrahedra needs a closed surface, wound one way. So the mesh is split into shells, and each
// is rewound from neighbour to neighbour. An open shell counts as the cones from its own middle to its
// triangles, which is exact for a convex one with a face missing and always lies within its hull.
#include "geometry/mass.h"

#include "base/long_loops.h"
#include "geometry/shells.h"

namespace jostle {
namespace {

/// The thickness that a sheet is given, as a share of its size.
constexpr double kThickness = 1e-3;

}  // namespace

MassCache::Weighed MassCache::measure(const MeshData& mesh) {
  Weighed weighed;
  Pacer pace;
  for (const Shell& shell : findShells(mesh)) {
    Mass area;
    for (const Shell::Face& face : shell.faces) {
      pace();
      const Triangle t = triangleOf(mesh, face.corners);
      area.include({length(areaNormal(t)) / 2, (t[0] + t[1] + t[2]) / 3});
    }
    weighed.area.include(area);

    double volume = 0;
    Vec3 moment;  // about the centre of the area
    for (const Shell::Face& face : shell.faces) {
      pace();
      const Triangle t = shifted(triangleOf(mesh, face.corners), -area.centre);
      const double cone = dot(t[0], cross(t[1], t[2])) / 6;
      const double share = shell.is_open ? std::abs(cone) : face.is_flipped ? -cone : cone;
      volume += share;
      moment += (t[0] + t[1] + t[2]) * (share / 4);
    }
    if (volume == 0) continue;
    const Vec3 centre = area.centre + moment / volume;
    // The lobes of a shell that passes through itself cancel, and could put the centre anywhere.
    if (min(max(centre, mesh.bounds.low), mesh.bounds.high) == centre)
      weighed.volume.include({std::abs(volume), centre});
  }
  return weighed;
}

Mass MassCache::weigh(const MeshInstance& instance) {
  auto found = known_.find(instance.mesh);
  if (found == known_.end()) found = known_.emplace(instance.mesh, measure(instance.mesh->loaded())).first;
  const auto& [volume, area] = found->second;
  const double size = instance.size();
  const double stretch = size / std::max(length(instance.mesh->bounds.extent()), 1e-300);
  Mass mass{std::max(1e-12 * size * size * size, 1e-100), instance.centre()};
  mass.include(
      {volume.amount * std::abs(determinant(instance.matrix.linear)), instance.matrix * volume.centre});
  mass.include({area.amount * stretch * stretch * kThickness * size, instance.matrix * area.centre});
  return mass;
}

}  // namespace jostle
