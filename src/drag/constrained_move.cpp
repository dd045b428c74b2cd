// The god-object method (Ortega, Redon and Coquillart), with its constraints found one at a time.
//
// The step is the nearest one to the goal that the known constraints allow. It is swept: if it cannot
// start, the pair that blocks it adds a constraint; otherwise the selection moves as far as is clear and
// the constraints are dropped. Gathering every near pair instead gives tens of thousands of constraints
// for one flat contact. The selection only ever moves along a completed sweep.
#include "drag/constrained_move.h"

#include "base/tolerances.h"

namespace jostle {
namespace {

/// A turn is swept along its chord, which cuts the arc by an eighth of the angle squared: at most about a
/// thousandth of the radius.
constexpr double kMaxAngle = 0.1;
/// Below this the chord is the arc, to a small share of a gap, so a block is real.
constexpr double kFineAngle = 0.002;

/// A turn that is blocked within this many gaps of travel gains a constraint and does not move, since moving
/// would take a second sweep.
constexpr double kSoonGaps = 30;
/// That sweep is a little shorter than the first allowed, or it would often be blocked too.
constexpr double kShortening = 0.97;

/// A tilt converges by ever smaller steps. After one of fewer gaps than this, the rest would not show.
constexpr double kTiltDoneGaps = 10;

constexpr std::size_t kMaxConstraints = 40;
constexpr int kMaxDrops = 8;
constexpr int kMaxRetractions = 4;

/// Resting and slack can alternate for ever, so this many moves without gain end a descent.
constexpr int kMaxStalls = 8;

class ConstrainedMove {
 public:
  ConstrainedMove(Mover& mover, const Objective& objective, SolveContext context)
      : mover_(mover), objective_(objective), context_(context), best_(objective.distance(mover.pose())) {
    begin();
  }

  /// The step to try next, or nothing once the descent is over.
  std::optional<Step> next() {
    while (!objective_.isMet(pose())) {
      if (stalls_ > kMaxStalls) {
        outcome_ = {Status::kBlocked, {}};
        return {};
      }
      const Step step = shortened_ ? *shortened_ : solve(constraints_.size());
      const bool was_shortened = shortened_.has_value();
      shortened_.reset();
      is_last_ = objective_.tilts() && !was_shortened && !constraints_.empty() &&
                 max_angle_ > 4 * kFineAngle && length(step) < kTiltDoneGaps * gap();
      if (is_last_ && length(step) < gap()) {
        outcome_ = {Status::kBlocked, {}};
        return {};
      }
      if (!isStuck(step)) return step;
      if (reconsider(outcome_.holds)) continue;
      outcome_.status = Status::kBlocked;
      return {};
    }
    outcome_ = {};
    return {};
  }

  /// Takes as much of the step as it can, or learns why not. Returns what blocks it at once.
  std::optional<CastHit> attempt(const Step& step, const Pose& to) {
    const std::optional<CastHit> block = mover_.sweepTo(to, soon());
    if (!block) {
      advanceBy(step);
      if (is_last_) stalls_ = kMaxStalls + 1;
    } else if (mover_.selection().ease(*block->touch.part, block->touch.obstacle,
                                       block->impact.closest.normal, pose())) {
      mover_.forgetTouches();
      begin();
    } else if (block->at_once) {
      return block;
    } else if (objective_.turns() && max_angle_ > kFineAngle && isConstrained(block->touch)) {
      limitAngle(std::min(max_angle_, angleOf(step)) *
                 std::clamp(block->impact.time, 0.2, 0.5));  // too curved
    } else if (objective_.turns()) {
      // Part of a chord is not a turn: sweep it anew.
      shortened_ = added({}, step, block->impact.halt * kShortening);
    } else {
      advanceBy(added({}, step, block->impact.halt));
    }
    return {};
  }

  /// Something was pushed out of the way of this much of a step.
  void follow(const Step& step) {
    std::erase_if(constraints_,
                  [&](const Constraint& known) { return context_.mayPush(known.block.touch.obstacle); });
    shortened_ = step;
  }

  /// The pair must end a full gap apart along the normal that it had at the impact.
  void constrain(const CastHit& block, const Step& step, const Pose& to) {
    const ClosestPoints& found = block.impact.closest;
    const Vec3 grabbed_arm = mover_.armOf(block);
    Vec3 arm = pose().linear * grabbed_arm;
    if (const double half = angleOf(step) / 2; half > 0) {
      // The chord is at right angles to the arm halfway along it. With the arm at the start, a step that
      // meets the constraint would still dip into the obstacle.
      arm = lerp(arm, to.linear * grabbed_arm, 0.5) * (std::tan(half) / half);
    }
    HalfSpace space;
    for (std::size_t k = 0; k < step.size(); ++k)
      space.normal[k] = dot(found.normal, linearisation_.jacobian[k] * arm);
    const double rate = dot(space.normal, step);
    space.least = rate * block.impact.time + mover_.gapOf(block.touch) - found.distance;
    if (constraints_.size() >= kMaxConstraints) dropSlack(step);
    // If the pair is not approaching in the linear model, the constraint could be relaxed away, and the
    // same step would come back for ever.
    jammed_ = rate >= std::min(space.least, 0.0) - 1e-4 * gap() || constraints_.size() >= kMaxConstraints;
    constraints_.push_back({space, block});
  }

  [[nodiscard]] Pose after(const Step& step) const { return objective_.apply(pose(), linearisation_, step); }
  MoveResult& outcome() { return outcome_; }

 private:
  struct Constraint {
    HalfSpace space;
    CastHit block;
    bool carried = false;  // from an earlier pose
  };

  [[nodiscard]] const Pose& pose() const { return mover_.pose(); }
  [[nodiscard]] double gap() const { return mover_.selection().gap(); }

  [[nodiscard]] double soon() const { return objective_.turns() ? kSoonGaps : kStopGaps; }

  [[nodiscard]] double angleOf(const Step& step) const {
    return length(Vec3{step[3], step[4], step[5]}) * linearisation_.turn_rate;
  }

  [[nodiscard]] bool isConstrained(const ContactId& touch) const {
    return std::any_of(constraints_.begin(), constraints_.end(),
                       [&](const Constraint& constraint) { return constraint.block.touch == touch; });
  }

  void begin() {
    constraints_.clear();
    jammed_ = false;
    if (!objective_.isMet(pose())) linearisation_ = objective_.linearisation(pose(), max_angle_);
  }

  /// Where surfaces touch all over, most constraints are soon outdone by their neighbours'.
  void dropSlack(const Step& step) {
    if (++drops_ > kMaxDrops) return;
    std::erase_if(constraints_, [&](const Constraint& known) {
      return dot(known.space.normal, step) > known.space.least + kTinyGaps * gap();
    });
  }

  void limitAngle(double angle) {
    max_angle_ = std::clamp(angle, kFineAngle, kMaxAngle);
    begin();
  }

  /// The best step under every constraint but the one numbered `without`.
  [[nodiscard]] Step solve(std::size_t without) {
    spaces_.assign(linearisation_.bounds.begin(), linearisation_.bounds.begin() + linearisation_.bound_count);
    for (std::size_t k = 0; k < constraints_.size(); ++k) {
      if (k != without) spaces_.push_back(constraints_[k].space);
    }
    const double tolerance = 1e-5 * gap() + 1e-14 * length(linearisation_.goal);
    const auto step = solveQp(linearisation_.goal, spaces_, tolerance);
    if (step && length(added(*step, linearisation_.goal, -1)) < length(linearisation_.goal) + 2 * gap())
      return *step;
    // Pinched, or nearly: regaining the full gap is impossible or a long way back. Just go no nearer.
    for (HalfSpace& space : spaces_) space.least = std::min(space.least, 0.0);
    return solveQp(linearisation_.goal, spaces_, tolerance).value_or(Step{});
  }

  [[nodiscard]] bool isStuck(const Step& step) const {
    return jammed_ || (!constraints_.empty() && length(step) < kTinyGaps * gap() &&
                       !(linearisation_.way_left > 0 && objective_.isMet(after(step))));
  }

  /// Before giving up, checks that the constraints are real. True if there is more to try.
  bool reconsider(std::vector<ActiveContact>& holds) {
    if (objective_.turns() && max_angle_ > kFineAngle) {
      limitAngle(jammed_ ? max_angle_ / 4 : kFineAngle);
      return true;
    }
    holds.clear();
    for (std::size_t k = 0; k < constraints_.size(); ++k) {
      const Step step = solve(k);
      if (length(step) < gap()) continue;
      const CastHit& block = constraints_[k].block;
      // A neighbour's edge, met on the way into a surface, has a slanted normal that the surface lacks.
      if (!jammed_ && !constraints_[k].carried && retractions_ < kMaxRetractions &&
          !mover_.holds(block.touch, after(step), soon())) {
        ++retractions_;
        constraints_.erase(constraints_.begin() + static_cast<std::ptrdiff_t>(k));
        return true;
      }
      holds.push_back({block.touch, block.impact.closest, objective_.translation(step)});
    }
    return false;
  }

  void advanceBy(const Step& step) {
    mover_.moveTo(after(step));
    const double distance = objective_.distance(pose());
    stalls_ = distance < best_ - kTinyGaps * gap() ? 0 : stalls_ + 1;
    best_ = std::min(best_, distance);
    retractions_ = drops_ = 0;
    // A crease shallower than the gap never blocks, so each side would send the selection to the other.
    // Remembering both finds the bottom.
    std::vector<Constraint> kept;
    const bool pushed = context_.pushing != nullptr && context_.pushing->closeUp(mover_);
    if (stalls_ > 0 && !pushed && linearisation_.bound_count == 0) kept.swap(constraints_);
    limitAngle(2 * max_angle_);
    for (Constraint constraint : kept) {
      // Measured afresh: the move may have taken it round a corner, where the old plane no longer holds.
      const ClosestPoints apart = mover_.measure(constraint.block.touch).apart;
      if (apart.distance <= 0) continue;
      for (int k = 0; k < 3; ++k)
        constraint.space.normal[k] = dot(apart.normal, linearisation_.jacobian[k].translation);
      constraint.space.least = mover_.gapOf(constraint.block.touch) - apart.distance;
      constraint.block.impact.closest = apart;
      constraint.carried = true;
      constraints_.push_back(constraint);
    }
  }

  Mover& mover_;
  const Objective& objective_;
  SolveContext context_;
  MoveResult outcome_;
  Linearisation linearisation_;
  std::vector<Constraint> constraints_;
  std::vector<HalfSpace> spaces_;
  std::optional<Step> shortened_;
  double max_angle_ = kMaxAngle;
  double best_;
  int stalls_ = 0;
  int retractions_ = 0;
  int drops_ = 0;
  bool jammed_ = false;
  bool is_last_ = false;
};

}  // namespace

Task<MoveResult> constrainedMove(Mover& mover, Objective objective, SolveContext context) {
  if (objective.isMet(mover.pose())) co_return MoveResult{};
  ConstrainedMove descent(mover, objective, context);
  while (true) {
    const std::optional<Step> step = descent.next();
    if (!step) co_return std::move(descent.outcome());
    co_await context.budget.step();
    const Pose to = descent.after(*step);
    const std::optional<CastHit> block = descent.attempt(*step, to);
    if (!block) continue;
    double share = 0;
    if (context.mayPush(block->touch.obstacle))
      share = co_await context.pushing->shove(mover, *block, to, context.budget);
    if (share > 0) {
      descent.follow(added({}, *step, share));
    } else {
      descent.constrain(*block, *step, to);
    }
  }
}

}  // namespace jostle
