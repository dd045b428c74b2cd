#include "drag/gesture.h"

#include "drag/blockers.h"
#include "drag/constrained_move.h"
#include "drag/ground_cover.h"
#include "drag/move_and_slide.h"

namespace jostle {
namespace {

/// Moving may make room to turn, and turning room to move, so they take turns while that gains anything.
constexpr int kMaxIdleRounds = 4;
constexpr int kMaxRounds = 40;

/// At most this many allowances are set aside in one round.
constexpr int kMaxPhantoms = 6;

}  // namespace

Gesture::Gesture(const World& world, std::span<const ObjectId> ids, const GrabOptions& options,
                 double seam_gaps, std::size_t own_count)
    : dofs_(options),
      selection_(world, ids, options, dofs_.pivot() ? dofs_.pivot() : options.pivot, own_count),
      mover_(selection_),
      give_way_(options.give_way),
      tilt_(options.tilt && dofs_.mayTilt()),
      seam_gaps_(seam_gaps) {}

DragResult Gesture::move(Vec3 offset, bool through) {
  offset -= outside(offset, dofs_.axes());
  if (offset != wanted_.offset) forget();
  wanted_.offset = offset;
  return follow(true, through);
}

DragResult Gesture::rotate(Vec3 axis, double angle, bool through) {
  wantTurn(axis, angle);
  return follow(false, through);
}

void Gesture::wantTurn(Vec3 axis, double angle) {
  JOSTLE_ASSERT(std::abs(length(axis) - 1) < 1e-9);
  if (axis == axis_ && angle == angle_) return;
  const auto isAlong = [&](Vec3 v) { return length(cross(v, axis)) <= 1e-9 * length(v); };
  Pose pose = mover_.pose();
  wanted_.turn = fromTurn(axis * angle);
  if (isAlong(axis_ * angle_) && isAlong(pose.turn_left)) {
    // The wanted angle is measured against the one reached, however many turns behind that is.
    double left = dot(pose.turn_left, axis) + skipped_ * dot(axis_, axis) + angle - dot(axis_, axis) * angle_;
    // One clear turn shows that all the others are clear too.
    skipped_ = std::abs(left) > 4 * kPi ? left - std::fmod(left, 2 * kPi) - std::copysign(2 * kPi, left) : 0;
    left -= skipped_;
    pose.turn_left = axis * left;
  } else {
    skipped_ = 0;
    pose.turn_left = toTurn(wanted_.turn * conjugate(pose.turn));
  }
  if (pose.turn_left == Vec3{}) pose.turn = wanted_.turn;
  mover_.moveTo(pose);
  axis_ = axis;
  angle_ = angle;
  forget();
}

DragResult Gesture::scale(Vec3 factors, bool through) {
  JOSTLE_ASSERT(largest(-factors) < 0);
  if (factors != wanted_.scale) forget();
  wanted_.scale = factors;
  return follow(false, through);
}

void Gesture::worldChanged() {
  forget();
  surveyed_ = world_as_grabbed_ = false;
}

void Gesture::returnTo(const Bookmark& before) {
  forget();
  const bool has_pushed = pushing_ && pushing_->takePosesFromWorld();
  const Pose& now = mover_.pose();
  if (has_pushed || now.offset != before.collided.offset || now.linear != before.collided.linear)
    surveyed_ = false;
  mover_.moveTo(before.collided);
  wanted_ = before.wanted;
  shown_ = before.shown;
  axis_ = before.axis;
  angle_ = before.angle;
  skipped_ = before.skipped;
}

void Gesture::allowPushing(World& world, const PushGroups& groups, std::vector<ObjectId> ignore) {
  JOSTLE_ASSERT(&world == &selection_.world() && !surveyed_);
  pushing_.emplace(world, mover_, groups, std::move(ignore));
}

void Gesture::undoPushing() {
  if (pushing_) pushing_->undo();
}

void Gesture::forget() {
  settled_.reset();
  solving_.reset();
}

bool Gesture::isWanted(const Pose& pose) const {
  return pose.offset == wanted_.offset && pose.scale == wanted_.scale && pose.turn_left == Vec3{} &&
         pose.tilt == Quat{};
}

/// Solves one mouse event. `moving` says that it was a move, and not a turn or a scaling.
DragResult Gesture::follow(bool moving, bool through) {
  budget_.renew();
  if (through || selection_.parts().empty()) return jumpToWanted();
  if (settled_) return *settled_;  // a still mouse must not make anything creep

  // Run the solver until it ends or the budget pauses it. A repeated event takes up the paused solve.
  if (solving_) {
    if (pushing_) pushing_->resume();
    budget_.resume();
  } else {
    beginSolve();
    solving_.emplace(solve(moving));
  }
  shown_ = mover_.pose();
  shown_.offset = outside(shown_.offset, dofs_.barred());
  if (!solving_->isDone() && !budget_.isExhausted()) return resultAt(Status::kUnfinished);
  Task<bool> solved = std::move(*solving_);
  solving_.reset();
  if (solved.isDone()) solved.take();  // throws what the solve threw

  // Bring back what was pushed too far, and let twins that have parted collide again.
  if (pushing_) pushing_->closeUp(mover_.contacts());
  selection_.releaseParted(mover_.pose());

  // Show the exact pose that was asked for, if only the gap stands in its way.
  shown_ = flushPose();
  if (pushing_ && pushing_->makeFlushRoom(wanted_.offset - shown_.offset)) shown_ = flushPose();
  if (shown_.turn_left == Vec3{}) skipped_ = 0;
  settled_ = resultAt(isWanted(shown_) ? Status::kReached : Status::kBlocked);
  settled_->gave_up =
      settled_->status == Status::kBlocked && (!solved.isDone() || settled_->contacts.empty());
  if (pushing_ && pushing_->gaveUp(settled_->contacts)) settled_->gave_up = true;
  if (pushing_) pushing_->showResting(shown_);
  return *settled_;
}

/// Takes the wanted pose without regard to collisions. The next solve surveys what the selection is then in.
DragResult Gesture::jumpToWanted() {
  forget();
  shown_ = selection_.grip().completed(wanted_);
  mover_.moveTo(shown_);
  mover_.forgetContacts();
  selection_.forgetStart();
  surveyed_ = false;
  skipped_ = 0;
  return resultAt(Status::kReached);
}

/// Surveys the start if anything has moved without regard to collisions, and renews the limits of an event.
void Gesture::beginSolve() {
  budget_.beginSolve();
  if (pushing_) surveyed_ ? pushing_->beginEvent() : pushing_->resurvey();
  if (!surveyed_) {
    Pose start = mover_.pose();
    start.offset = shown_.offset;
    mover_.restart(start, dofs_.barred());
    surveyed_ = true;
  } else if (was_unfinished_) {
    selection_.releaseParted(mover_.pose());
  }
  selection_.beginEvent(mover_.pose());
}

void Gesture::setContacts(DragResult& result, std::vector<Contact> contacts) {
  result.contacts = std::move(contacts);
  for (const Contact& contact : result.contacts) result.touched.push_back(contact.object);
  std::sort(result.touched.begin(), result.touched.end());
  result.touched.erase(std::unique(result.touched.begin(), result.touched.end()), result.touched.end());
}

DragResult Gesture::resultAt(Status status) {
  DragResult result;
  result.status = status;
  was_unfinished_ = status == Status::kUnfinished;
  if (pushing_) result.pushed = pushing_->pushed();
  result.offset = shown_.offset;
  result.angle = angle_ - skipped_ - dot(shown_.turn_left, axis_);
  result.factors = shown_.scale;
  if (status == Status::kReached) return result;
  // In a pause a copy is asked, so that it leaves no trace in the solve.
  std::vector<Contact> contacts =
      status == Status::kUnfinished ? Mover(mover_).contacts() : mover_.contacts();
  if (status == Status::kBlocked && contacts.empty()) {  // the last step slid off the triangles that it knew
    mover_.castTo(shifted(mover_.pose(), wanted_.offset - mover_.pose().offset));
    if (mover_.contacts().empty()) mover_.feelAround();
    contacts = mover_.contacts();
  }
  setContacts(result, std::move(contacts));
  if (status == Status::kBlocked)
    result.blockers = blockersAmong(result.contacts, selection_.grip(), shown_, wanted_);
  return result;
}

Task<bool> Gesture::solve(bool moving) {
  const SolveContext context{budget_, pushing_ ? &*pushing_ : nullptr};
  const SlideRequest slide{mover_, wanted_, dofs_, seam_gaps_, context};
  const std::span<const Vec3> room = give_way_ ? dofs_.axes() : std::span<const Vec3>{};
  const Objective turn(Objective::Kind::kTurn, selection_, wanted_, room);
  const Objective grow(Objective::Kind::kGrow, selection_, wanted_, room);
  const Objective tilt(Objective::Kind::kTilt, selection_, wanted_, dofs_.axes());
  const Pose& now = mover_.pose();

  const std::vector<Part>& parts = selection_.parts();
  if (moving &&
      std::any_of(parts.begin(), parts.end(), [](const Part& part) { return !part.cover.empty(); })) {
    co_await budget_.step();
    liftOutOfCover(mover_, wanted_, dofs_);
  }

  // A move comes before any turn or scaling that earlier events left unfinished.
  if (moving && !(turn.isMet(now) && grow.isMet(now))) co_await moveAndSlide(slide);

  double best = kInfinity;
  for (int round = 0, idle = 0; round < kMaxRounds && idle < kMaxIdleRounds; ++round) {
    // Turn, scale, tilt and slide, each as far as the contacts allow.
    if (!turn.isMet(now)) co_await constrainedMove(mover_, turn, context);
    const Pose turned = now;
    if (!grow.isMet(now)) co_await constrainedMove(mover_, grow, context);
    const bool tilts = tilt_ && (moving || turned.tilt != Quat{});
    if (tilts) co_await constrainedMove(mover_, tilt, context);
    const Vec3 tilted_at = now.offset;
    co_await moveAndSlide(slide);

    // Set aside allowances that hold the selection back from thin air.
    const double gap = selection_.gap();
    bool freed = false;
    for (int k = 0; k < kMaxPhantoms && !isWanted(now) && mover_.dropPhantomContact(); ++k) freed = true;

    // Go round again only if this round may have made room for the next.
    const double change =
        length(now.offset - turned.offset) + largestEntry(now.linear - turned.linear) * selection_.radius({});
    const bool may_untilt =
        tilts && now.tilt != Quat{} &&
        (length(now.offset - tilted_at) > 3 * kSeamGaps * gap || mover_.contacts().empty());
    const bool may_deform = !(turn.isMet(now) && grow.isMet(now)) && change >= kFlushGaps * gap;
    if (!freed && !may_untilt && !may_deform) break;

    // The turn is measured at a fixed radius, or growing would seem to lose ground on it.
    const double left =
        length(now.turn_left) * selection_.radius({}) + grow.distance(now) + tilt.distance(now);
    idle = left < best - kFlushGaps * gap ? 0 : idle + 1;
    best = std::min(best, left);
  }
  co_return true;
}

/// Returns the pose to show. The collided pose always keeps its gap, but the shown one may close it, so as to
/// be exactly where the user asked, exactly where it was grabbed, or exactly on its line or plane.
Pose Gesture::flushPose() {
  Pose pose = mover_.pose();
  const double reach = kFlushGaps * selection_.widestGap();
  has_left_start_ = has_left_start_ || length(pose.offset) > reach;
  const Vec3 missing = wanted_.offset - pose.offset;
  const Vec3 strayed = outside(pose.offset, dofs_.axes());
  if (mover_.mayShowAfter(missing)) {
    pose.offset = wanted_.offset;
  } else if (world_as_grabbed_ && !(pushing_ && pushing_->hasDisplacedAny()) && pose.linear == Mat3{} &&
             !has_left_start_) {
    pose.offset = {};
  } else if (strayed != Vec3{} &&
             (length(strayed) < kTinyGaps * kTinyGaps * reach || mover_.mayShowAfter(-strayed))) {
    pose.offset -= strayed;
  } else if (!dofs_.barred().empty()) {
    pose.offset = outside(pose.offset, dofs_.barred());  // this is no more than the lift off a touch
  }
  return pose;
}

}  // namespace jostle
