#include "core/originals.h"

#include <set>
#include <utility>

#include "core/algebra.h"
#include "core/paths.h"
#include "jostle/props.h"

namespace jostle::maya {

Originals::Originals(Workspace& workspace, std::span<const Path> paths)
    : workspace_(workspace), shape_(merge(workspace.scene, workspace.selectedIds())) {
  const Subtrees originals(paths);
  const std::vector<ObjectId> held_ids = idsOf(workspace.held);
  const std::set<ObjectId> held(held_ids.begin(), held_ids.end());
  for (const ObjectId id : workspace.scene.ids()) {
    const Path& path = workspace.paths[static_cast<std::size_t>(id)];
    if (held.contains(id) || !originals.holds(path)) continue;
    shapes_.push_back({path, workspace.scene.matrix(id), workspace.scene.mesh(id)});
    ids_.push_back(id);
  }
}

void Originals::leaveOut() {
  for (const ObjectId id : std::exchange(ids_, {})) workspace_.scene.remove(id);
}

void Originals::restoreIfPassed(Vec3 offset) {
  if (!ids_.empty() || offset == Vec3{}) return;
  double least = HUGE_VAL, most = -HUGE_VAL;
  for (const Vec3 point : shape_.points()) {
    least = std::min(least, dot(point, offset));
    most = std::max(most, dot(point, offset));
  }
  if (lengthSq(offset) <= most - least) return;
  for (const Shape& shape : shapes_) {
    ids_.push_back(workspace_.scene.add(shape.mesh, shape.world));
    workspace_.paths.push_back(shape.path);
  }
}

}  // namespace jostle::maya
