#include "core/actions.h"

#include <set>

#include "core/paths.h"
#include "jostle/dressing.h"

namespace jostle::maya {
namespace {

constexpr std::size_t kMostNames = 5;

/// Returns those that were helped.
std::set<const Held*> run(Action action, Scene& scene, std::span<const Held* const> active,
                          const Options& options, const Progress& progress) {
  std::set<const Held*> helped;
  const auto pass = [&](std::span<const Held* const> some, bool upright) {
    std::vector<std::vector<ObjectId>> groups;
    for (const Held* one : some) groups.push_back(one->ids);
    if (groups.empty()) return;
    const std::vector<std::size_t> done =
        action == Action::kDrop       ? dropGroups(scene, groups)
        : action == Action::kSeparate ? separateGroups(scene, groups, progress)
                                      : settleGroups(scene, groups, {options.friction, upright}, progress);
    for (const std::size_t k : done) helped.insert(some[k]);
  };
  std::vector<const Held*> loose, stiff;
  for (const Held* one : active) {
    const bool may_not_tip = action == Action::kSettle && !options.upright && !one->mover.isFree(kRotateX);
    (may_not_tip ? stiff : loose).push_back(one);
  }
  pass(stiff, true);
  pass(loose, options.upright);
  if (!loose.empty()) pass(stiff, true);  // what they landed on may have fallen since
  return helped;
}

void warnOf(Host& host, const std::vector<Path>& paths, const std::string& what) {
  std::string names;
  for (std::size_t k = 0; k < std::min(paths.size(), kMostNames); ++k)
    names += (k > 0 ? ", " : "") + nameOf(paths[k]);
  if (paths.size() > kMostNames) names += " and " + std::to_string(paths.size() - kMostNames) + " more";
  if (!paths.empty()) host.warn(what + ": " + names);
}

}  // namespace

std::vector<Path> perform(Action action, Host& host, Workspace& workspace, const Options& options,
                          const Progress& progress) {
  Scene& scene = workspace.scene;
  std::vector<const Held*> active;
  std::vector<std::pair<ObjectId, Matrix4>> start;
  for (std::size_t k = 0; k < workspace.selected; ++k) {
    active.push_back(&workspace.held[k]);
    for (const ObjectId id : workspace.held[k].ids) start.emplace_back(id, scene.matrix(id));
  }

  // These calls take no locks, and masking a result could leave a crossing. So an object whose result Maya
  // cannot hold becomes an obstacle, and the others go again.
  std::set<const Held*> done;
  for (bool again = true; again;) {
    done = run(action, scene, active, options, progress);
    again = 0 < std::erase_if(active, [&](const Held* one) {
              try {
                static_cast<void>(one->mover.solve(scene.matrix(one->ids[0])));
                return false;
              } catch (const InputError& error) {
                host.warn(std::string(error.what()) + ", so it was left where it is");
                return true;
              }
            });
    for (std::size_t k = 0; again && k < start.size(); ++k) scene.setMatrix(start[k].first, start[k].second);
  }
  workspace.show();

  std::vector<Path> helped, left;
  for (const Held* one : active) (done.contains(one) ? helped : left).push_back(one->mover.node().path);
  warnOf(host, left, action == Action::kSeparate ? "could not be freed" : "no mesh, or nothing beneath");
  return helped;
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
