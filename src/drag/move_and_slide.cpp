// A constrained move ends at the first local minimum, and some of those are too small to see. So whenever one
// is blocked, the selection tries detours. Each displaces it by a few gaps, retries the move, and is undone
// if that gains nothing. step_up.h and saddle_escape.h propose the displacements.
#include "drag/move_and_slide.h"

#include "drag/constrained_move.h"
#include "drag/saddle_escape.h"
#include "drag/step_up.h"

namespace jostle {
namespace {

/// An exact fit needs a second copy of the mesh, which for a denser one would be a hitch in mid-drag.
constexpr std::size_t kMaxFitTriangles = 20000;
constexpr int kMaxFitSides = 4;
/// An edge is flush if a lift of one gap and some rounding clears it.
constexpr double kFlushEdgeGaps = 1.02;
/// This many objects' flush edges may be met at once.
constexpr int kMaxFlushEdges = 8;
/// The side of a slot is flush, so the lift over it is one gap and some rounding.
constexpr double kFitLiftGaps = 1.1;

/// A step up has got past its seam once it has gone this many gaps forward.
constexpr double kPastSeamGaps = 3;

/// A detour may end a little further from the objective than it began, so two could undo each other for ever.
constexpr int kMaxIdleDetours = 3;

/// Each nudge that fails shows more of what holds the selection, and so rules out others.
constexpr int kMaxNudges = 4;

class MoveAndSlide {
 public:
  explicit MoveAndSlide(const SlideRequest& request)
      : request_(request),
        mover_(request.mover),
        context_(request.context),
        objective_(Objective::Kind::kShift, mover_.selection(), request.wanted, request.dofs.axes()),
        steps_up_(mover_, request.wanted, request.dofs, request.seam_gaps) {}

  Task<Status> run() {
    // Slide until something holds the selection.
    const std::uint64_t pushes_at_start = context_.pushes();
    result_ = co_await constrainedMove(mover_, objective_, context_);
    // Shoving may have gone to and fro until it gave up, though there is a way round what it shoved.
    if (isBlocked() && result_.active.empty() && context_.pushes() != pushes_at_start)
      result_ = co_await constrainedMove(mover_, objective_, context_.withoutPushing());

    // Take detours for as long as they gain.
    while (isBlocked() && isGaining()) {
      const std::uint64_t pushes = context_.pushes();
      const bool passed = co_await tryDetours();
      if (passed) continue;
      if (pushes == context_.pushes()) {
        result_.status = Status::kBlocked;
      } else {  // a detour that failed still shoved something, and left room
        result_ = co_await constrainedMove(mover_, objective_, context_.withoutPushing());
      }
      break;
    }

    // Come back to the line or plane, where the selection may be clear of what held it.
    const Vec3 strayed = outside(mover_.pose().offset - request_.wanted.offset, request_.dofs.axes());
    if (length(strayed) > kDoneGaps * gap() && mover_.travel(-strayed) >= 2 * gap())
      result_ = co_await constrainedMove(mover_, objective_, context_);
    co_return result_.status;
  }

 private:
  /// A displacement to try. A step up also goes forward over its seam before the move is retried.
  struct Detour {
    Vec3 aside;
    const StepUp* step_up = nullptr;
  };

  /// Where to go back to if a detour gains nothing.
  struct Checkpoint {
    Mover::Saved mover;
    std::uint64_t pushes;
  };

  [[nodiscard]] double gap() const { return mover_.selection().gap(); }
  [[nodiscard]] bool isBlocked() const { return result_.status == Status::kBlocked; }
  [[nodiscard]] Checkpoint checkpoint() const { return {mover_.save(), context_.pushes()}; }

  /// Returns false once several detours in a row have come no nearer to the objective.
  bool isGaining() {
    const double distance = objective_.distance(mover_.pose());
    idle_detours_ = distance < best_ - kTinyGaps * gap() ? 0 : idle_detours_ + 1;
    best_ = std::min(best_, distance);
    return idle_detours_ <= kMaxIdleDetours;
  }

  /// Tries each way past the active contacts in turn, and returns true as soon as one gains.
  Task<bool> tryDetours() {
    const Vec3 left = request_.wanted.offset - mover_.pose().offset;
    SaddleEscape saddle(mover_, result_.active, left - outside(left, request_.dofs.axes()),
                        request_.dofs.axes());
    const std::vector<ActiveContact> active = result_.active;
    bool passed = false;

    // Step over a seam, first by as little as clears it and then by as much as is allowed. If there is no
    // room for that, slip into a slot or pass a flush edge.
    if (const std::optional<StepUp> step = steps_up_.find(active)) {
      const Checkpoint before = checkpoint();
      const Detour low{step->up * step->lift, &*step};
      const Detour high{step->up * steps_up_.mostLift(step->contact, step->up), &*step};
      passed = co_await tryDetour(low, before);
      if (!passed) passed = co_await tryDetour(high, before);
      if (!passed) passed = co_await slipIntoSlot(*step, before);
      if (!passed) passed = co_await passFlush(active);
    }

    // Nudge the selection off an edge, to whatever slope lies beyond it.
    for (int tries = 0; tries < kMaxNudges && !passed; ++tries) {
      const std::optional<Vec3> nudge = saddle.nextNudge();
      if (!nudge) break;
      const Checkpoint before = checkpoint();
      const Detour detour{*nudge};
      passed = co_await tryDetour(detour, before);
      if (!passed) saddle.learn(result_.active);
    }
    co_return passed;
  }

  /// Displaces the selection, retries the move, and undoes both unless they gain.
  Task<bool> tryDetour(const Detour& detour, const Checkpoint& before) {
    co_await context_.budget.step();
    // A bedded part rises far enough for that to be a step of its own.
    if (mover_.travel(detour.aside) > request_.seam_gaps * mover_.selection().widestGap())
      co_await context_.budget.step();
    if (detour.step_up != nullptr) co_await crossSeam(*detour.step_up);
    if (detour.step_up == nullptr || hasGained(detour, before))
      result_ = co_await constrainedMove(mover_, objective_, context_);
    if (hasGained(detour, before)) co_return true;
    undo(before);
    co_return false;
  }

  /// A nudge must bring the objective nearer. A step up need only get past its seam, and lose no more than
  /// its lift.
  [[nodiscard]] bool hasGained(const Detour& detour, const Checkpoint& before) const {
    const Pose& start = before.mover.pose;
    const double distance = objective_.distance(mover_.pose());
    if (detour.step_up == nullptr) return distance < objective_.distance(start) - gap() / 2;
    const Vec3 forward = detour.step_up->forward;
    const double own_gap = mover_.ownGap(detour.step_up->contact);
    const double needed = std::min(kPastSeamGaps * own_gap, length(forward) / 2);
    return dot(mover_.pose().offset - start.offset, normalized(forward)) > needed &&
           distance <
               objective_.distance(start) + std::max(request_.seam_gaps * own_gap, length(detour.aside));
  }

  void undo(const Checkpoint& before) {
    if (before.pushes == context_.pushes()) {
      mover_.restore(before.mover);
    } else {  // something may have been pushed into the place that the selection left
      mover_.travel(before.mover.pose.offset - mover_.pose().offset);
    }
  }

  /// Carries a lifted selection forward as far as is clear, and returns the distance.
  Task<double> crossSeam(const StepUp& step) {
    Vec3 forward = step.forward;
    std::optional<CastHit> hit = mover_.castTo(shifted(mover_.pose(), forward));
    if (hit && context_.mayPush(hit->id.obstacle)) {
      // Go over the seam and no further, since the constrained move pushes whatever comes next.
      forward = forward * std::min(1.0, request_.seam_gaps * mover_.ownGap(step.contact) / length(forward));
      const Pose to = shifted(mover_.pose(), forward);
      hit = mover_.castTo(to);
      if (hit && context_.mayPush(hit->id.obstacle)) {
        co_await context_.pushing->shove(mover_, *hit, to, context_.budget);
        forward = to.offset - mover_.pose().offset;
        hit = mover_.castTo(to);
      }
    }
    co_return mover_.travel(forward, hit);
  }

  /// Enters a slot that has no room for a gap, by allowing an exact fit with each of its sides as it is met.
  Task<bool> slipIntoSlot(const StepUp& first, const Checkpoint& before) {
    Part& part = mover_.selection().partIn(first.contact);
    // The inset copy of a part that has grown would let it in by more than its gap.
    if (part.shape.mesh.triangles().size() > kMaxFitTriangles || largest(mover_.pose().scale) > 1 ||
        !steps_up_.leadsIntoSlot(first))
      co_return false;
    std::optional<StepUp> step = first;
    for (int side = 0; side < kMaxFitSides; ++side) {
      if (!step || step->contact.part != first.contact.part || step->lift > kFitLiftGaps * part.gap) break;
      const ObjectId id = step->contact.obstacle;
      if (part.allowances.contains(id) || !mover_.selection().allowExactFit(part, id, mover_.pose())) break;
      mover_.forgetContacts();
      result_ = co_await constrainedMove(mover_, objective_, context_);
      if (hasGained({{}, &first}, before)) co_return true;
      step = steps_up_.find(result_.active);
    }
    undo(before);
    co_return false;
  }

  /// Passes flush edges without rising, as a table must at a joint in the floor when a plate is in the way
  /// above. Each edge's object gets the allowance that a flush start on it would have had.
  Task<bool> passFlush(const std::vector<ActiveContact>& active) {
    const std::optional<StepUp> first = steps_up_.findFlush(active);
    if (!first) co_return false;
    const Checkpoint before = checkpoint();
    std::optional<StepUp> step = first;
    for (int edge = 0; edge < kMaxFlushEdges && step; ++edge) {
      Part& part = mover_.selection().partIn(step->contact);
      if (!comeFlushWith(*step) ||
          !mover_.selection().allowFlush(part, step->contact.obstacle, step->up * part.gap, mover_.pose()))
        break;
      mover_.forgetContacts();
      result_ = co_await constrainedMove(mover_, objective_, context_);
      if (hasGained({{}, &*first}, before)) co_return true;
      step = steps_up_.findFlush(result_.active);
    }
    undo(before);
    co_return false;
  }

  /// The gap that the selection keeps on its far side may be all that makes it overlap an edge. It then gives
  /// up that gap. Returns true if it is now flush with the edge.
  bool comeFlushWith(const StepUp& step) {
    const double gap = mover_.ownGap(step.contact);
    if (step.lift <= kFlushEdgeGaps * gap) return true;
    const Vec3 by = step.up * (step.lift - gap);
    // What is pushed or pushes is moved back and forth, and could not be put back if this failed.
    if (context_.pushing != nullptr || !mover_.mayShowAfter(by)) return false;
    mover_.moveTo(shifted(mover_.pose(), by));
    mover_.selection().allowTouches(mover_.pose());
    mover_.forgetContacts();
    return true;
  }

  const SlideRequest& request_;
  Mover& mover_;
  SolveContext context_;
  Objective objective_;
  StepUpFinder steps_up_;
  MoveResult result_;        // of the latest constrained move
  double best_ = kInfinity;  // the least distance from the objective so far
  int idle_detours_ = 0;
};

}  // namespace

Task<Status> moveAndSlide(const SlideRequest& request) {
  MoveAndSlide slide(request);
  const Status status = co_await slide.run();
  co_return status;
}

}  // namespace jostle
