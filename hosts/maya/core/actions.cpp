#include "core/actions.h"

#include <map>

#include "core/paths.h"
#include "core/reasons.h"
#include "jostle/props.h"

namespace jostle::maya {
namespace {

using KitCall = std::function<GroupsResult(std::span<const LockedGroup>, const CanStore&)>;

/// Runs the call on the first `count` held objects, shows the result, and warns of those that it left.
/// Returns the paths of the others.
std::vector<Path> applyToHeld(Host& host, Workspace& workspace, std::size_t count, const KitCall& call) {
  LeftProps left;
  std::vector<const Mover*> movers;
  std::vector<LockedGroup> groups;
  for (const Held& one : std::span(workspace.held).first(count)) {
    if (workspace.fixed.holds(one.mover.node().path)) {
      left.add(one.mover.node().path, "is held by the Fixed set");
      continue;
    }
    movers.push_back(&one.mover);
    groups.push_back({one.ids, one.mover.locks(one.mover.rotatePivot()).value_or(Locks{})});
  }
  std::map<std::size_t, std::string> refusals;
  const GroupsResult result = call(groups, [&](std::size_t k) {
    try {
      static_cast<void>(movers[k]->solve(workspace.scene.matrix(groups[k].ids[0])));
      return true;
    } catch (const InputError& error) {
      refusals[k] = error.what();
      return false;
    }
  });
  workspace.show();

  for (const auto& [k, reason] : result.reasons) {
    if (reason == Reason::kLocked && refusals.contains(k)) {
      host.warn(refusals[k] + ", so it was left where it is");
    } else {
      left.add(movers[k]->node().path, describe(reason));
    }
  }
  left.warn(host);
  std::vector<Path> done;
  for (const std::size_t k : result.done) done.push_back(movers[k]->node().path);
  return done;
}

}  // namespace

std::vector<Path> perform(Action action, Host& host, Workspace& workspace, const Options& options,
                          const Progress& progress) {
  const SettleOptions& falling = options.scatter.settle;
  const auto call = [&](std::span<const LockedGroup> groups, const CanStore& can_store) {
    if (action == Action::kDrop)
      return dropWithLocks(workspace.scene, groups, can_store, progress, falling.bed);
    if (action == Action::kSeparate) return separateWithLocks(workspace.scene, groups, can_store, progress);
    return settleWithLocks(workspace.scene, groups, falling, can_store, progress);
  };
  return applyToHeld(host, workspace, workspace.selected, call);
}

void settleReleased(Host& host, Workspace& workspace, std::span<const ObjectId> pushed,
                    const Options& options, const Progress& progress) {
  SettleOptions falling = options.scatter.settle;
  falling.bed = 0;  // a plate that is let go must not sink into its table
  const auto call = [&](std::span<const LockedGroup> groups, const CanStore& can_store) {
    return settleAfterDrag(workspace.scene, groups, workspace.movingIds(), pushed, falling, can_store,
                           progress);
  };
  applyToHeld(host, workspace, workspace.held.size(), call);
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
    for (const ObjectId id : {pair.first, pair.second}) paths.push_back(workspace.pathOf(id));
  }
  return paths;
}

}  // namespace jostle::maya
