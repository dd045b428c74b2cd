// When a descent is held by something that ends within a seam's height, the selection is lifted, carried
// forward and let down again, as a character controller climbs a stair. If that gains nothing it is undone.
#include "drag/move_and_slide.h"

#include "drag/saddle_escape.h"

namespace jostle {
namespace {

/// An exact fit needs a second copy of the mesh, which for a denser one would be a hitch in mid-drag.
constexpr std::size_t kMaxFitTriangles = 20000;
constexpr int kMaxFitSides = 4;

/// A lift of no more gaps than this is past an edge that is flush, or on which the selection is balanced.
constexpr double kBrinkGaps = 2.5;

/// A climb may end a little further from the aim than it began, so two could undo each other for ever.
constexpr int kMaxIdleClimbs = 3;

/// Each nudge that fails shows more of what holds the selection, and so rules out others.
constexpr int kMaxNudges = 4;

struct StepUp {
  ContactId touch;
  Vec3 up;  // the way over it
  Vec3 forward;
  double lift;
};

/// The ways in which a pair could pass each other, at right angles to their contact's normal.
std::array<Vec3, 12> sidesOf(const PlacedPair& pair, Vec3 normal) {
  std::array<Vec3, 12> sides;
  for (int k = 0; k < 6; ++k) {
    sides[k] = normalized(cross(normal, edge(k < 3 ? pair.mover : pair.obstacle, k % 3)));
    sides[k + 6] = -sides[k];
  }
  return sides;
}

bool isFlush(const PlacedPair& pair, Vec3 side, double gap) {
  return side != Vec3{} && std::abs(separationAlong(pair.mover, pair.obstacle, side)) < 0.05 * gap;
}

double mostLift(const SlideRequest& request, const ContactId& touch, Vec3 up) {
  const Vec3 strayed = outside(request.mover.pose().offset - request.wanted.offset, request.dofs.axes());
  const Vec3 leaves = outside(up, request.dofs.axes());
  const double most = std::min(kStrayGaps, request.seam_gaps) * request.mover.selection().gap();
  // From where it has strayed to the edge of the tube that it must stay in.
  const double along = dot(strayed, normalized(leaves));
  const double room = std::sqrt(along * along + std::max(0.0, most * most - lengthSq(strayed))) - along;
  const double highest = request.seam_gaps * touch.part->gap;
  return room >= highest * length(leaves) ? highest : room / length(leaves);
}

std::optional<StepUp> findLedge(const SlideRequest& request, const std::vector<ActiveContact>& holds) {
  std::optional<StepUp> best;
  for (const bool along_edges : {false, true}) {
    for (const ActiveContact& hold : holds) {
      const PlacedPair pair = request.mover.place(hold.touch);
      const auto offer = [&](Vec3 up, double most_gaps = kInfinity) {
        const double lift = hold.touch.part->gap - separationAlong(pair.mover, pair.obstacle, up);
        const Vec3 level = across(hold.way_without, up);
        const Vec3 forward = level - outside(level, request.dofs.axes());
        // A gentle slope is no ledge, however finely it is tessellated.
        const bool steep = hold.found.isRound() || dot(hold.found.normal, up) < 0.7;
        if (length(outside(up, request.dofs.barred())) < 1 - 1e-9 || !steep ||
            lift > std::min(mostLift(request, hold.touch, up), most_gaps * hold.touch.part->gap))
          return;
        if (length(forward) < 0.7 * length(hold.way_without)) return;
        if (!best || lift < best->lift) best = {hold.touch, up, forward, std::max(lift, 0.0)};
      };
      if (!along_edges) {
        offer(request.mover.selection().world().up());
        for (const ActiveContact& other : holds) offer(other.found.normal);
      } else if (holds.size() <= 2) {  // if nothing presses it to a surface, only the shapes show the way
        for (const Vec3 side : sidesOf(pair, hold.found.normal))
          offer(side, holds.size() == 1 ? kInfinity : kBrinkGaps);
      }
    }
    if (best) break;
  }
  return best;
}

class MoveAndSlide {
 public:
  explicit MoveAndSlide(const SlideRequest& request)
      : request_(request),
        mover_(request.mover),
        objective_(Objective::Kind::kShift, mover_.selection(), request.wanted, request.dofs.axes()),
        pushes_(request.context.pushes()) {}

  Task<Status> run() {
    outcome_ = co_await constrainedMove(mover_, objective_, request_.context);
    // Shoving may have gone to and fro until it gave up, though there is a way round what it shoved.
    if (outcome_.status == Status::kBlocked && outcome_.holds.empty() && request_.context.pushes() != pushes_)
      outcome_ = co_await constrainedMove(mover_, objective_, {request_.context.budget});
    double best = kInfinity;
    for (int idle = 0; outcome_.status == Status::kBlocked;) {
      const double distance = objective_.distance(mover_.pose());
      idle = distance < best - kTinyGaps * mover_.selection().gap() ? 0 : idle + 1;
      best = std::min(best, distance);
      if (idle > kMaxIdleClimbs) break;
      SaddleEscape brinks(mover_, outcome_.holds, pull(), request_.dofs.axes());
      const std::uint64_t pushes = request_.context.pushes();
      bool passed = false;
      if (const std::optional<StepUp> ledge = findLedge(request_, outcome_.holds))
        passed = co_await pass(*ledge);
      if (!passed) passed = co_await sidestep(brinks);
      if (passed) continue;
      if (pushes == request_.context.pushes()) co_return Status::kBlocked;
      // A try that failed still shoved something, and left room.
      outcome_ = co_await constrainedMove(mover_, objective_, {request_.context.budget});
      break;
    }
    co_return outcome_.status;
  }

 private:
  [[nodiscard]] Vec3 pull() const {
    const Vec3 left = request_.wanted.offset - mover_.pose().offset;
    return left - outside(left, request_.dofs.axes());
  }

  [[nodiscard]] bool gained(const StepUp& ledge, const Mover::Saved& before) const {
    const double gap = ledge.touch.part->gap;
    const double needed = std::min(3 * gap, length(ledge.forward) / 2);
    return dot(mover_.pose().offset - before.pose.offset, normalized(ledge.forward)) > needed &&
           objective_.distance(mover_.pose()) < objective_.distance(before.pose) + request_.seam_gaps * gap;
  }

  Task<bool> pass(const StepUp& ledge) {
    const Mover::Saved before = mark();
    const double most = mostLift(request_, ledge.touch, ledge.up);
    bool passed = co_await climb(ledge, ledge.lift, before);
    if (!passed) passed = co_await climb(ledge, most, before);
    if (!passed) passed = co_await slipIn(ledge, before);
    co_return passed;
  }

  Mover::Saved mark() {
    pushes_ = request_.context.pushes();
    return mover_.save();
  }

  void retreat(const Mover::Saved& before) {
    if (pushes_ == request_.context.pushes()) {
      mover_.restore(before);
    } else {  // something may have been pushed into the place that it left
      mover_.travel(before.pose.offset - mover_.pose().offset);
    }
  }

  Task<bool> climb(const StepUp& ledge, double lift, const Mover::Saved& before) {
    const SolveContext& context = request_.context;
    co_await context.budget.step();
    mover_.travel(ledge.up * lift);
    Vec3 forward = ledge.forward;
    std::optional<CastHit> block = mover_.sweepTo(shifted(mover_.pose(), forward));
    if (block && context.mayPush(block->touch.obstacle)) {
      // Over the seam, and no further: the descent pushes what comes next.
      forward = forward * std::min(1.0, request_.seam_gaps * ledge.touch.part->gap / length(forward));
      const Pose to = shifted(mover_.pose(), forward);
      block = mover_.sweepTo(to);
      if (block && context.mayPush(block->touch.obstacle)) {
        co_await context.pushing->shove(mover_, *block, to, context.budget);
        block = mover_.sweepTo(to);
      }
    }
    mover_.travel(forward, block);
    if (gained(ledge, before)) outcome_ = co_await constrainedMove(mover_, objective_, context);
    if (gained(ledge, before)) co_return true;
    retreat(before);
    co_return false;
  }

  /// Off a brink, to whatever slope lies beyond it.
  Task<bool> sidestep(SaddleEscape& brinks) {
    for (int tries = 0; tries < kMaxNudges; ++tries) {
      const std::optional<Vec3> nudge = brinks.next();
      if (!nudge) break;
      const Mover::Saved before = mark();
      co_await request_.context.budget.step();
      mover_.travel(*nudge);
      outcome_ = co_await constrainedMove(mover_, objective_, request_.context);
      if (objective_.distance(mover_.pose()) <
          objective_.distance(before.pose) - mover_.selection().gap() / 2)
        co_return true;
      retreat(before);
      brinks.learn(outcome_.holds);
    }
    co_return false;
  }

  /// Flush on one side, and on another once it is lifted off the first. One side alone may be chance.
  bool isSlot(const StepUp& ledge) {
    const double gap = ledge.touch.part->gap;
    if (!isFlush(mover_.place(ledge.touch), ledge.up, gap)) return false;
    const Mover::Saved before = mover_.save();
    mover_.travel(ledge.up * ledge.lift);
    const auto block = mover_.sweepTo(shifted(mover_.pose(), ledge.forward));
    mover_.restore(before);
    if (!block) return false;
    const PlacedPair pair = mover_.place(block->touch);
    const auto sides = sidesOf(pair, normalized(ledge.forward));
    return std::any_of(sides.begin(), sides.end(),
                       [&](Vec3 side) { return dot(side, ledge.up) < 0.9 && isFlush(pair, side, gap); });
  }

  /// For a slot with no room for a gap on either side.
  Task<bool> slipIn(const StepUp& first, const Mover::Saved& before) {
    Part& part = *first.touch.part;
    if (part.shape.mesh.triangles().size() > kMaxFitTriangles || !isSlot(first)) co_return false;
    std::optional<StepUp> ledge = first;
    for (int side = 0; side < kMaxFitSides; ++side) {
      if (!ledge || ledge->touch.part != &part || ledge->lift > 1.1 * part.gap) break;
      const ObjectId id = ledge->touch.obstacle;
      if (part.allowances.contains(id) || !mover_.selection().allowExactFit(part, id, mover_.pose())) break;
      mover_.forgetTouches();
      outcome_ = co_await constrainedMove(mover_, objective_, request_.context);
      if (gained(first, before)) co_return true;
      ledge = findLedge(request_, outcome_.holds);
    }
    retreat(before);
    co_return false;
  }

  const SlideRequest& request_;
  Mover& mover_;
  Objective objective_;
  MoveResult outcome_;
  std::uint64_t pushes_;  // at the start, and then at the last mark
};

}  // namespace

Task<Status> moveAndSlide(const SlideRequest& request) {
  MoveAndSlide sliding(request);
  const Status status = co_await sliding.run();
  const Vec3 strayed = outside(request.mover.pose().offset - request.wanted.offset, request.dofs.axes());
  const double gap = request.mover.selection().gap();
  if (length(strayed) <= 1e-4 * gap || request.mover.travel(-strayed) < 2 * gap) co_return status;
  // Back on its line or plane, it may be clear of what held it.
  const Objective objective(Objective::Kind::kShift, request.mover.selection(), request.wanted,
                            request.dofs.axes());
  const MoveResult outcome = co_await constrainedMove(request.mover, objective, request.context);
  co_return outcome.status;
}

}  // namespace jostle
