#include "core/grab.h"

#include "core/algebra.h"
#include "core/limits.h"

namespace jostle::maya {
namespace {

std::vector<ObjectId> idsOfEach(std::span<const Held* const> held) {
  std::vector<ObjectId> ids;
  for (const Held* one : held) ids.insert(ids.end(), one->ids.begin(), one->ids.end());
  return ids;
}

double toStep(double value, double step) { return step > 0 ? std::round(value / step) * step : value; }

/// The wish as the engine will round it, since rounding may take it past a limit.
Wish stepped(Wish wish, const Snap& snap) {
  wish.angle = toStep(wish.angle, snap.angle);
  Vec3 offset;
  for (const Vec3 axis : wish.within.empty() ? std::span<const Vec3>(kAxes) : wish.within)
    offset += normalized(axis) * toStep(dot(wish.offset, normalized(axis)), snap.offset);
  if (snap.offset > 0) wish.offset = offset;
  for (int k = 0; k < 3; ++k) {
    double& factor = at(wish.factors, k);
    if (factor != 1) factor = std::max(toStep(factor, snap.factor), snap.factor);
  }
  return wish;
}

bool isWholeTurnOrGrowth(EventKind kind, const Wish& wish, const DragResult& result) {
  constexpr double kUnseen = 1e-6;
  if (kind == EventKind::kRotate) return std::abs(std::abs(result.angle) - std::abs(wish.angle)) < kUnseen;
  return kind == EventKind::kScale && length(result.factors - wish.factors) < kUnseen * length(wish.factors);
}

}  // namespace

EventKind kindOf(Tool tool, const Wish& wish) {
  if (tool == Tool::kScale) return EventKind::kScale;
  if (tool == Tool::kRotate || wish.spinning) return EventKind::kRotate;
  return wish.ray ? EventKind::kPlace : EventKind::kMove;
}

std::vector<const Held*> pointersTo(std::span<const Held> held) {
  std::vector<const Held*> pointers;
  for (const Held& one : held) pointers.push_back(&one);
  return pointers;
}

Grab::Grab(Workspace& workspace, std::vector<const Held*> objects, std::span<const Held* const> load,
           Tool tool, const Options& options, std::optional<Vec3> pivot, const std::vector<Vec3>& within)
    : tool_(tool), up_(workspace.scene.up()), own_snap_(options.grab.snap), moving_(std::move(objects)) {
  GrabOptions grab = options.grab;
  grab.pivot = pivot;
  grab.within = within;
  grab.time_budget = options.budget_ms / 1000;
  grab.record = !options.record_folder.empty();
  grab.carry = false;  // the engine's own carrying knows nothing of hierarchies or locks
  grab.load = idsOfEach(load);
  for (const Held& one : workspace.pushable()) grab.push_groups.push_back(one.ids);
  for (const Held* one : moving_) {
    if (const std::optional<Locks> locks = one->mover.locks(one->mover.pivotFor(tool)))
      grab.locks.push_back(*locks);
  }
  drag_.emplace(workspace.scene, idsOfEach(moving_), grab);
  moving_.insert(moving_.end(), load.begin(), load.end());
}

Snap Grab::snapFor(const Wish& wish) const {
  Snap snap = own_snap_;
  const Snapping& mayas = wish.snapping;
  if (mayas.step > 0)
    (tool_ == Tool::kMove ? snap.offset : tool_ == Tool::kScale ? snap.factor : snap.angle) = mayas.step;
  if (tool_ != Tool::kPlace) return snap;
  // A slide starts from a seat, so rounding its total would lift it off. It comes already snapped.
  snap.offset = !wish.ray ? 0 : mayas.grid > 0 ? mayas.grid : snap.offset;
  snap.corners = mayas.points;
  return snap;
}

Solved Grab::solve(const Wish& wish) {
  const EventKind kind = kindOf(tool_, wish);
  Snap snap = snapFor(wish);
  Wish rounded = stepped(wish, snap);
  if (kind == EventKind::kPlace) rounded.axis = up_;
  const Limited limited = withinLimits(moving_, kind, rounded);
  const bool is_cut = !limited.reason.empty();
  const Wish& w = is_cut ? limited.wish : wish;
  if (is_cut)
    snap = kind == EventKind::kPlace ? Snap{.offset = snap.offset, .corners = snap.corners} : Snap{};
  drag_->setSnap(snap);
  Solved solved{kind == EventKind::kScale  ? drag_->scale(w.factors, w.through)
                : kind == EventKind::kMove ? drag_->move(w.offset, w.through)
                : kind == EventKind::kRotate
                    ? drag_->rotate(w.axis, w.angle, w.through)
                    : drag_->place(w.ray->origin, w.ray->direction, limited.wish.align, w.angle)};
  DragResult& result = solved.result;
  const bool is_whole =
      result.status == Status::kReached ||
      (result.status == Status::kBlocked && isWholeTurnOrGrowth(kind, limited.wish, result));
  if (is_whole && is_cut) {
    result.status = Status::kBlocked;
    result.gave_up = false;
    solved.limit = limited.reason;
  }
  solved.only_gave_way = is_whole && !is_cut;
  return solved;
}

}  // namespace jostle::maya
