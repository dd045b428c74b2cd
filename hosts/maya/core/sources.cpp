#include "core/sources.h"

#include "core/algebra.h"
#include "core/paths.h"
#include "core/workspace.h"
#include "jostle/props.h"

namespace jostle::maya {

Sources::Sources(Host& host, std::span<const Path> paths) {
  if (paths.empty()) throw InputError("select the props to pour");
  Scene scene(host.up());
  for (const Path& path : outermost(std::vector(paths.rbegin(), paths.rend()))) {
    const Mover& mover = movers.emplace_back(host.open(path));
    mover.checkCanBeInstanced("poured");
    std::vector<ObjectId> ids;
    for (const Shape& shape : host.shapesOf(path)) {
      if (host.follows(shape.path, path)) ids.push_back(scene.add(shape.mesh, shape.world));
    }
    meshes.push_back(merge(scene, ids, translation(mover.rotatePivot())));
    if (meshes.back().triangles().empty()) throw InputError(nameOf(path) + " has no visible mesh");
    size = std::max(size, sizeOf(meshes.back()));
  }
}

std::vector<Path> brushSources(Host& host, std::span<const Path> selection) {
  std::vector<Path> members = host.members(kSourceSet);
  if (members.empty()) members.assign(selection.begin(), selection.end());
  return members;
}

double sizeOf(const Mesh& mesh) {
  if (mesh.points().empty()) return 0;
  const auto bounds = boundsOf(mesh.points());
  return length(bounds.second - bounds.first);
}

}  // namespace jostle::maya
