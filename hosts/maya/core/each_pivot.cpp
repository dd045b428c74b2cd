#include "core/each_pivot.h"

#include <chrono>
#include <set>

#include "core/algebra.h"
#include "jostle/dressing.h"
#include "jostle/seating.h"

namespace jostle::maya {

Vec3 ownAxis(Vec3 axis, const Mover& lead, const Mover& own) {
  return mapVector(orientation(own.frame()) * inverse(orientation(lead.frame())), axis);
}

EachPivot::EachPivot(Workspace& workspace, Tool tool, const Options& options)
    : workspace_(workspace),
      tool_(tool),
      options_(options),
      budget_(options.budget_ms / 1000),
      loads_(workspace.selected) {
  options_.budget_ms = 0;
  for (const ObjectId id : idsOf(workspace.held)) grabbed_.emplace_back(id, workspace.scene.matrix(id));
  std::map<ObjectId, const Held*> riders;
  for (const Held& one : workspace.load()) {
    for (const ObjectId id : one.ids) riders[id] = &one;
  }
  const auto propOf = [&](ObjectId id) {
    return riders.contains(id) ? riders.at(id)->ids : std::vector<ObjectId>{};
  };
  std::set<const Held*> taken;
  for (std::size_t k = 0; !riders.empty() && k < loads_.size(); ++k) {
    for (const ObjectId id : restingOn(workspace.scene, workspace.held[k].ids, propOf)) {
      if (taken.insert(riders.at(id)).second) loads_[k].push_back(riders.at(id));
    }
  }
}

void EachPivot::cancel() {
  for (const auto& [id, matrix] : grabbed_) workspace_.scene.setMatrix(id, matrix);
}

void EachPivot::playOn(std::size_t index) {
  const Held& one = workspace_.held[index];
  Wish wish = playing_;
  if (options_.object_axes) wish.axis = ownAxis(wish.axis, workspace_.held[0].mover, one.mover);
  const std::optional<Vec3> pivot =
      options_.center_pivot ? std::nullopt : std::optional(one.mover.pivotFor(tool_));
  Grab grab(workspace_, {&one}, loads_[index], tool_, options_, pivot);
  Solved own = grab.solve(wish);
  if (own.result.status == Status::kUnfinished) {
    own.result.status = Status::kBlocked;
    own.result.gave_up = true;
    own.only_gave_way = false;
  }
  if (index == 0) solved_ = {};
  if (index == 0 || (!solved_.fellShort() && own.fellShort())) {
    std::swap(solved_, own);
    if (!options_.record_folder.empty()) recording_ = grab.recording();
  }
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  append(solved_.result.contacts, own.result.contacts);
  if (own.fellShort()) append(solved_.result.blockers, own.result.blockers);
  append(solved_.result.pushed, own.result.pushed);
}

bool EachPivot::doAnyCross() const {
  const Scene& scene = workspace_.scene;
  const std::set<ObjectId> pushed(solved_.result.pushed.begin(), solved_.result.pushed.end());
  Scene moved(scene.up());
  std::vector<std::vector<ObjectId>> groups;
  for (std::size_t k = 0; k < workspace_.held.size(); ++k) {
    const std::vector<ObjectId>& ids = workspace_.held[k].ids;
    if (k >= workspace_.selected + workspace_.carried && !pushed.contains(ids.back())) continue;
    groups.emplace_back();
    for (const ObjectId id : ids) groups.back().push_back(moved.add(scene.mesh(id), scene.matrix(id)));
  }
  return !overlaps(moved, groups).empty();
}

void EachPivot::playNext() {
  if (next_ == 0) {
    cancel();
    options_.grab.ignore = is_first_round_ ? workspace_.movingIds() : std::vector<ObjectId>{};
  }
  playOn(next_);
  next_ = (next_ + 1) % loads_.size();
  if (next_ == 0) is_first_round_ = !is_first_round_ || !doAnyCross();
}

Solved EachPivot::solve(const Wish& wish) {
  const auto start = std::chrono::steady_clock::now();
  if (isWhole()) playing_ = wish;
  do {
    playNext();
  } while (!isWhole() && (budget_ == 0 ||
                          std::chrono::steady_clock::now() - start < std::chrono::duration<double>(budget_)));
  Solved solved = solved_;
  if (!isWhole() || playing_ != wish) solved.result.status = Status::kUnfinished;
  return solved;
}

}  // namespace jostle::maya
