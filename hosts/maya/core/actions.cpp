#include "core/actions.h"

#include <map>

#include "core/paths.h"
#include "jostle/props.h"

namespace jostle::maya {
namespace {

constexpr const char* kNothingBeneath = "no mesh, or nothing beneath";

using KitCall = std::function<GroupsResult(std::span<const LockedGroup>, const CanStore&)>;

/// Runs the call on the first `count` held objects, shows the result, and warns of those that it left.
/// Returns the paths of the others.
std::vector<Path> applyToHeld(Host& host, Workspace& workspace, std::size_t count,
                              const std::string& why_left, const KitCall& call) {
  std::vector<LockedGroup> groups;
  for (const Held& one : std::span(workspace.held).first(count))
    groups.push_back({one.ids, one.mover.locks(one.mover.rotatePivot()).value_or(Locks{})});
  std::map<std::size_t, std::string> refusals;
  const GroupsResult result = call(groups, [&](std::size_t k) {
    try {
      static_cast<void>(workspace.held[k].mover.solve(workspace.scene.matrix(groups[k].ids[0])));
      return true;
    } catch (const InputError& error) {
      refusals[k] = error.what();
      return false;
    }
  });
  workspace.show();

  std::vector<Path> done, left;
  for (const std::size_t k : result.done) done.push_back(workspace.held[k].mover.node().path);
  for (const std::size_t k : result.left) {
    if (refusals.contains(k)) {
      host.warn(refusals[k] + ", so it was left where it is");
    } else {
      left.push_back(workspace.held[k].mover.node().path);
    }
  }
  if (!left.empty()) host.warn(why_left + ": " + namesOf(left));
  return done;
}

}  // namespace

std::vector<Path> perform(Action action, Host& host, Workspace& workspace, const Options& options,
                          const Progress& progress) {
  const auto call = [&](std::span<const LockedGroup> groups, const CanStore& can_store) {
    if (action == Action::kDrop) return dropWithLocks(workspace.scene, groups, can_store, progress);
    if (action == Action::kSeparate) return separateWithLocks(workspace.scene, groups, can_store, progress);
    return settleWithLocks(workspace.scene, groups, options.scatter.settle, can_store, progress);
  };
  return applyToHeld(host, workspace, workspace.selected,
                     action == Action::kSeparate ? "could not be freed" : kNothingBeneath, call);
}

void settleReleased(Host& host, Workspace& workspace, std::span<const ObjectId> pushed,
                    const Options& options, const Progress& progress) {
  const auto call = [&](std::span<const LockedGroup> groups, const CanStore& can_store) {
    return settleAfterDrag(workspace.scene, groups, workspace.movingIds(), pushed, options.scatter.settle,
                           can_store, progress);
  };
  applyToHeld(host, workspace, workspace.held.size(), kNothingBeneath, call);
}

std::vector<Path> propsRestingOn(Host& host, std::span<const Path> selection, const Options& options) {
  Workspace workspace(host, selection, options);
  workspace.carry(host, Tool::kMove);
  std::vector<Path> paths;
  for (const Held& one : workspace.load()) paths.push_back(one.mover.node().path);
  return paths;
}

std::vector<Path> overlapping(Host& host, const Options& options, const Progress& progress) {
  const Workspace workspace(host, {}, options);
  std::vector<std::vector<ObjectId>> assets;
  assets.reserve(workspace.assets.size());
  for (const auto& asset : workspace.assets) assets.push_back(asset.second);
  std::vector<Path> paths;
  for (const auto& pair : overlaps(workspace.scene, assets, progress)) {
    for (const ObjectId id : {pair.first, pair.second})
      paths.push_back(workspace.paths[static_cast<std::size_t>(id)]);
  }
  return paths;
}

}  // namespace jostle::maya
