#include "core/prop_index.h"

#include "core/algebra.h"
#include "core/load.h"

namespace jostle::maya {
namespace {

/// `with_shapes` are the transforms that have a shape of their own.
Path leastProp(Host& host, const Path& shape, const std::set<std::string_view>& with_shapes) {
  Path prop = isInstancersPoint(shape) ? shape : host.assetOf(shape);
  for (std::string_view above = parentOf(parentOf(shape)); !above.empty(); above = parentOf(above)) {
    if (with_shapes.contains(above) && host.follows(shape, Path(above))) prop = above;
  }
  if (isPrim(prop) || isInstancersPoint(prop)) return prop;
  while (!parentOf(prop).empty() && host.isShared(prop)) prop = Path(parentOf(prop));
  return prop;
}

}  // namespace

PropIndex::PropIndex(Host& host, const Workspace& workspace, const Path& job)
    : host_(host), workspace_(workspace) {
  std::set<std::string_view> with_shapes;
  for (const Path& shape : workspace.paths) {
    if (!isPrim(shape) && !isInstancersPoint(shape)) with_shapes.insert(parentOf(shape));
  }
  const std::vector<Path> groups = host.members(kWholeSet);
  const Subtrees wholes(groups), in_job(std::span(&job, job.empty() ? 0 : 1));
  std::map<Path, std::size_t> indices;
  for (const Path& shape : workspace.paths) {
    const auto id = static_cast<ObjectId>(owners_.size());
    const std::optional<std::size_t> whole = wholes.find(shape);
    const Path path = in_job.holds(shape) ? Path(childToward(job, shape))
                      : whole             ? groups[*whole]
                                          : leastProp(host, shape, with_shapes);
    const auto entry = indices.emplace(path, props_.size());
    if (entry.second) {
      props_.push_back({path, {}});
      starts_.push_back(workspace.scene.matrix(id));
    }
    owners_.push_back(entry.first->second);
    props_[owners_.back()].ids.push_back(id);
  }
}

bool PropIndex::isFree(ObjectId id) {
  const std::size_t k = indexOf(id);
  const auto entry = movers_.try_emplace(k);
  if (entry.second && !isFlat(starts_[k]))
    entry.first->second = openIfFree(host_, workspace_, props_[k].path, props_[k].ids);
  return entry.first->second.has_value();
}

void PropIndex::show(std::span<const ObjectId> moved) {
  for (const ObjectId id : moved) {
    const std::size_t k = indexOf(id);
    if (id != props_[k].ids[0]) continue;
    isFree(id);
    std::optional<Mover>& mover = movers_.at(k);
    if (!mover) throw InputError(nameOf(props_[k].path) + " is locked, so it cannot be moved");
    mover->show(mover->solve(workspace_.scene.matrix(id) * inverse(starts_[k]) * mover->frame()));
  }
}

void PropIndex::remove(std::span<const ObjectId> removed, Edit& edit) {
  std::vector<Path> paths;
  for (const ObjectId id : removed) {
    if (id != of(id).ids[0]) continue;
    std::optional<Mover>& mover = movers_[indexOf(id)];
    if (mover) mover->show(mover->start());
    mover.reset();
    paths.push_back(of(id).path);
  }
  edit.remove(host_, paths);
}

void PropIndex::commit(Edit& edit) {
  std::vector<Placement> placements;
  for (const auto& entry : movers_) {
    const std::optional<Mover>& mover = entry.second;
    if (mover && mover->shown() != mover->start()) placements.push_back({mover->object(), mover->shown()});
  }
  edit.place(host_, placements);
  movers_.clear();
}

void PropIndex::restore() {
  for (auto& entry : movers_) {
    std::optional<Mover>& mover = entry.second;
    if (mover) mover->show(mover->start());
  }
}

}  // namespace jostle::maya
