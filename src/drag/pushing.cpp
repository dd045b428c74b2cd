// A few bodies are shoved one at a time, each along its own completed casts, so the drag's promise holds for
// each as it does for the selection. A blocked pusher sends the blocker a stride ahead, which may send the
// next one ahead in turn, and then follows. What turns out to have gone too far slides back until it touches.
//
// That fails in a heap. Its bodies push each other in rings and to and fro, and the shoves multiply with each
// layer. So when they grow many, or one fails, the bodies are ploughed along together instead, by
// lead_plough.cpp.
#include "drag/pushing.h"

#include <utility>

#include "drag/move_and_slide.h"

namespace jostle {
namespace {

/// One shove goes this share of the size of the smaller of the two.
constexpr double kStride = 0.25;
/// The contact may slip by this share of that size during a shove, which bounds how stale its normal can get.
constexpr double kSlip = 0.03;
/// A speck counts as this share of its pusher, or sweeping it along would never end.
constexpr double kLeastSize = 0.02;

/// The slope at which a body that was shoved up over something comes down again.
constexpr double kDescent = 0.4;

/// A shove is poor if it gains less than this share of what it asked.
constexpr double kPoorShare = 0.25;
/// A shove is also poor if closing up leaves less than this share of it.
constexpr double kLeastKept = 0.01;

constexpr int kCloseUpPasses = 3;

/// Bodies are ploughed once one shove by the lead has caused the first number of others, or one event has
/// needed the second number of shoves by the lead.
constexpr int kMaxKnockOns = 16;
constexpr int kMaxLeadShoves = 64;

}  // namespace

Pushing::Pushing(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore)
    : bodies_(world, lead, groups, std::move(ignore)), lead_(lead), up_(world.up()) {}

Task<double> Pushing::shove(Mover& pusher, CastHit& met, const Pose& to, Budget& budget) {
  const bool is_lead = &pusher == &lead_;
  if (is_lead) {
    knock_ons_ = 0;
    is_crowded_ = is_crowded_ || ++lead_shoves_ > kMaxLeadShoves;
  } else {
    is_crowded_ = is_crowded_ || ++knock_ons_ > kMaxKnockOns;
  }
  bodies_.place(pusher);
  double share = 0;
  if (!is_crowded_) share = co_await shoveAlone(pusher, met, to, budget);
  if (!is_lead) co_return share;
  if (share == 0) share = co_await plough(met, to, budget);
  if (share > 0) bodies_.of(met.id.obstacle).answer = PushedBody::Answer::kFree;
  co_return share;
}

/// Slides the one body in a hit out of the pusher's way. If it is jammed, returns zero and changes nothing.
Task<double> Pushing::shoveAlone(Mover& pusher, const CastHit& met, const Pose& to, Budget& budget) {
  // Work out which way the contact drives the body, and how far.
  const CastHit hit = pusher.earliest(met, to);
  PushedBody& body = bodies_.of(hit.id.obstacle);
  const std::optional<Plan> plan = planShove(pusher, body, hit, to);
  if (!plan || body.isJammed(plan->direction)) co_return 0;

  // Show the body where everything now is, and note how to take the shove back.
  countShove(body);
  bodies_.prepare(body);
  body.selection.releaseParted(body.mover.pose());
  body.selection.beginEvent(body.mover.pose());
  const std::size_t first = shoves_.size();
  const std::uint64_t moves = moves_;
  shoves_.push_back({&body, body.mover.save(), body.lifted});

  // Slide the body, which may shove others in turn.
  const Vec3 start = body.mover.pose().offset;
  const Pose wanted = shifted(body.mover.pose(), wayFor(body, *plan));
  const AllowedDofs free{GrabOptions{}};
  const SlideRequest request{body.mover, wanted, free, kSeamGaps, {budget, this}};
  body.busy = true;
  co_await moveAndSlide(request);
  body.busy = false;

  // Keep the shove if the body really made way. Otherwise take it back, with all the shoves that it caused.
  if (keepIfYielded(body, *plan, body.mover.pose().offset - start)) {
    pusher.obstaclesMoved();
    co_return plan->share;
  }
  takeBackShovesFrom(first);
  moves_ = moves;
  body.jammed.push_back(plan->direction);
  co_return 0;
}

void Pushing::countShove(PushedBody& body) {
  if (body.shoves++ == 0) tried_.push_back(&body);
}

/// Returns the size of the smaller of the two at a hit.
double Pushing::sizeAt(const Mover& pusher, const PushedBody& body, const CastHit& hit) {
  const double own = pusher.ownGap(hit.id);
  return std::clamp(body.selection.gap(), kLeastSize * own, own) / kGapPerSize;
}

/// Returns nothing if the contact is not closing, or has no leverage.
std::optional<Pushing::Plan> Pushing::planShove(const Mover& pusher, PushedBody& body, const CastHit& hit,
                                                const Pose& to) {
  const Vec3 into = -hit.impact.closest.normal;
  const Vec3 travel = pusher.travelOf(hit, to);
  const Vec3 direction = driven(into, travel, up_);
  const double closing = dot(travel, into);
  const double leverage = dot(direction, into);
  if (closing <= 0 || leverage < kLeastYield) return {};

  const double gap = pusher.restGap(hit.id);
  const double size = sizeAt(pusher, body, hit);
  const double slip = length(travel - direction * (closing / leverage));
  const double stride = std::min(std::max(kStride * size, freeRun(body, direction)) / length(travel),
                                 kSlip * size / std::max(slip, 1e-300));
  const double share = std::min(1.0, hit.impact.time + stride);
  const double depth = closing * (share - hit.impact.time) + gap - hit.impact.closest.distance;
  return Plan{into, direction, depth, share, gap};
}

/// Returns how far a body may go in one shove if its way is empty, and a negative number if it is not.
double Pushing::freeRun(PushedBody& body, Vec3 direction) {
  const Pose& pose = body.mover.pose();
  double limit = length(pose.offset);  // so that the strides double, and any jump takes few
  for (const Part& part : body.selection.parts()) {
    bodies_.world().broadPhase().cast(body.selection.reach(part, pose), direction, limit, [&](ObjectId id) {
      if (!body.selection.collidesWith(part, id) || bodies_.isLead(id)) return;
      const PushedBody* other = bodies_.find(id);
      if (other == nullptr || other->mover.pose().offset == Vec3{}) limit = -1;
    });
  }
  return limit;
}

/// Returns the translation that a plan asks of a body. One that has climbed something also heads back down.
Vec3 Pushing::wayFor(const PushedBody& body, const Plan& plan) const {
  const double climbed = isLevel(plan.direction, up_) ? body.climbed() : 0;
  return plan.direction * (plan.depth / dot(plan.direction, plan.into)) -
         up_ * std::min(climbed, kDescent * plan.depth);
}

/// Writes the body to the world and returns true, if the way that it `moved` made room for its pusher.
bool Pushing::keepIfYielded(PushedBody& body, const Plan& plan, Vec3 moved) {
  const double yielded = dot(moved, plan.into);
  if (yielded <= std::max(std::min(plan.depth, plan.gap) / 2, kLeastYield * length(moved))) return false;
  ++moves_;
  body.last_direction = plan.direction;
  if (yielded < kPoorShare * plan.depth) ++body.poor_shoves;
  if (!isLevel(plan.direction, up_)) body.lifted += dot(moved, up_);
  bodies_.place(body);
  return true;
}

void Pushing::takeBackShovesFrom(std::size_t first) {
  for (; shoves_.size() > first; shoves_.pop_back()) {
    const Shove& last = shoves_.back();
    last.body->mover.restore(last.before);
    last.body->lifted = last.lifted;
    bodies_.place(*last.body);
  }
}

void Pushing::closeUp(std::span<const Contact> rests) {
  slideAllBack(rests);

  // Sliding back only retraces a shove, which leaves a body in the air if what bore it has dropped away. So
  // each may come down to where it started, or if the lead went downhill, as steeply as the lead did.
  const Vec3 way = lead_.pose().offset - event_start_;
  const Vec3 level = across(way, up_);
  const double slope = std::clamp(-dot(way, up_) / std::max(length(level), 1e-300), 0.0, 1.0);
  Descent descent(bodies_);
  for (PushedBody* body : bodies_.awake()) {
    safepoint();
    const Vec3 moved = body->mover.pose().offset - body->event_start;
    const double downhill = slope * dot(moved, normalized(level));
    const double most = std::max(body->height(), downhill > 0 ? downhill + dot(moved, up_) : 0);
    const auto holdsLead = [&](const Contact& contact) {
      return body->answer != PushedBody::Answer::kFree && bodies_.find(contact.object) == body;
    };
    if (most > kRestGaps * body->selection.gap() && body->grounded_at != body->mover.pose().offset &&
        std::none_of(rests.begin(), rests.end(), holdsLead))
      descent.add(*body, most);
  }
  lower(descent);
  for (PushedBody* body : bodies_.awake()) {
    safepoint();
    body->selection.releaseParted(body->mover.pose());
  }
}

void Pushing::showResting(const Pose& shown) {
  Descent descent(bodies_, shown.offset - lead_.pose().offset);
  for (PushedBody* body : bodies_.awake()) {
    safepoint();
    if (body->mayHover()) descent.add(*body, std::min(body->height(), kSeamGaps * bodies_.widestGap()));
  }
  lower(descent);
}

void Pushing::lower(Descent& descent) {
  if (descent.isCast()) return;
  bodies_.place(lead_);
  descent.lower();
}

/// Brings back whatever was shoved further than it needed to be, until it touches again. The objects that the
/// lead `rests` on stay where they are. Returns true if anything moved.
bool Pushing::slideAllBack(std::span<const Contact> rests) {
  forgetTries();
  if (shoves_.empty() && overshoots_.empty()) return false;

  // Find where each body stood before its first shove.
  std::vector<std::pair<PushedBody*, Vec3>> starts;
  const auto note = [&](PushedBody* body, Vec3 start) {
    safepoint();
    const bool is_known = body->slot < starts.size() && starts[body->slot].first == body;
    const auto bearsLead = [&](const Contact& contact) { return bodies_.find(contact.object) == body; };
    if (is_known || std::any_of(rests.begin(), rests.end(), bearsLead)) return;
    body->slot = starts.size();
    starts.emplace_back(body, start);
  };
  for (const Shove& shove : std::exchange(shoves_, {})) note(shove.body, shove.before.pose.offset);
  for (const auto& [body, from] : std::exchange(overshoots_, {})) note(body, from);

  // Slide each back toward that place. One that comes back may make room for another, hence the passes.
  bodies_.place(lead_);
  const std::uint64_t before = moves_;
  for (int pass = 0; pass < kCloseUpPasses; ++pass) {
    const std::uint64_t moves = moves_;
    for (const auto& [body, start] : starts) slideBack(*body, start);
    if (moves == moves_) break;
  }
  lead_.obstaclesMoved();
  return before != moves_;
}

/// Moves a body straight toward the offset `start`, as far as is clear.
void Pushing::slideBack(PushedBody& body, Vec3 start) {
  safepoint();
  Mover& mover = body.mover;
  if (mover.pose().offset == start) return;
  bodies_.prepare(body);
  Pose to = mover.pose();
  to.offset = start;
  const auto hit = mover.castTo(to);
  if (hit && hit->at_once) return;
  const Vec3 back = start - mover.pose().offset;
  mover.moveTo(hit ? shifted(mover.pose(), back * hit->impact.halt) : to);
  if (length(mover.pose().offset - start) < kLeastKept * length(back)) ++body.poor_shoves;
  body.lifted = std::min(body.lifted, std::max(0.0, body.height()));
  bodies_.place(body);
  ++moves_;
}

void Pushing::beginEvent() {
  forgetTries();
  bodies_.beginEvent();
  lead_shoves_ = poor_ploughs_ = 0;
  event_start_ = lead_.pose().offset;
}

/// Lets every body be shoved afresh, now that the lead has moved.
void Pushing::forgetTries() {
  ploughed_ = {};
  for (PushedBody* body : std::exchange(tried_, {})) {
    bodies_.place(*body);  // an abandoned event may have left it in mid-shove
    lead_.obstaclesMoved();
    body->busy = body->is_hooked = false;
    body->shoves = 0;
    body->last_direction = {};
    body->jammed.clear();
    body->held.clear();
  }
}

void Pushing::resurvey() {
  beginEvent();
  shoves_.clear();
  overshoots_.clear();
  bodies_.resurvey();
}

const std::vector<ObjectId>& Pushing::pushed() {
  for (const PushedBody* body : tried_) bodies_.place(*body);
  return bodies_.pushed();
}

}  // namespace jostle
