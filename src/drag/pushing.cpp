// One body moves at a time, along its own completed casts, so the drag's promise holds for each as it does
// for the selection. A blocked pusher sends the blocker a stride ahead, which may send the next one ahead in
// turn, and then follows. What turns out to have gone too far slides back until it touches again.
#include "drag/pushing.h"

#include <utility>

#include "drag/move_and_slide.h"
#include "drag/pushed_body.h"

namespace jostle {
namespace {

/// Within this cone round the contact's normal, a pushed object goes the way that it is pushed. With no
/// friction every round thing would roll off its pusher at once.
constexpr double kPushFriction = 0.6;

/// A contact whose normal is nearer to the vertical than this lifts or presses. Any other shoves level,
/// since nothing would bring a prop down again that had been squeezed up into the air.
constexpr double kSteep = 0.85;

/// One shove goes this share of the size of the smaller of the two.
constexpr double kStride = 0.25;
/// The contact may slip by this share of that size during a shove, which bounds how stale its normal can get.
constexpr double kSlip = 0.03;
/// A speck counts as this share of its pusher, or sweeping it along would never end.
constexpr double kLeastSize = 0.02;

/// The slope at which a body that was shoved up over something comes down again.
constexpr double kDescent = 0.4;

/// A body that yields less than this share of the way it slid is being squeezed out sideways, and is jammed.
constexpr double kLeastYield = 0.1;

/// A shove falls short if it gains less than the first share of what it asked, and is poor below the second.
constexpr double kFullShare = 0.9;
constexpr double kPoorShare = 0.25;
/// A shove is also poor if closing up leaves less than this share of it.
constexpr double kLeastKept = 0.01;

constexpr int kCloseUpPasses = 3;

/// Returns the unit direction in which a contact drives the pushed body. `into` is the normal, pointing at
/// it.
Vec3 driven(Vec3 into, Vec3 travel, Vec3 up) {
  const double rise = dot(into, up);
  if (rise < -kSteep) return -up;
  if (rise <= kSteep) {
    into = normalized(across(into, up));
    travel = across(travel, up);
  }
  const double press = dot(travel, into);
  if (press <= 0) return into;
  const Vec3 sideways = across(travel, into);
  return normalized(into * press + normalized(sideways) * std::min(length(sideways), kPushFriction * press));
}

bool isLevel(Vec3 direction, Vec3 up) { return std::abs(dot(direction, up)) < 1e-6; }

}  // namespace

Pushing::Pushing(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore)
    : world_(world), lead_(lead), groups_(groups), ignore_(std::move(ignore)) {}

Pushing::~Pushing() = default;

Task<double> Pushing::shove(Mover& pusher, const CastHit& met, const Pose& to, Budget& budget) {
  // Work out which way the contact drives the body, and how far.
  const CastHit hit = pusher.earliest(met, to);
  PushedBody& body = bodyOf(hit.id.obstacle);
  const std::optional<Plan> plan = planShove(pusher, body, hit, to);
  if (!plan) co_return 0;

  // Show the body where everything now is, and note how to take the shove back.
  if (body.shoves++ == 0) tried_.push_back(&body);
  place(pusher);
  prepare(body);
  const std::size_t first = shoves_.size();
  const std::uint64_t moves = moves_;
  shoves_.push_back({&body, body.mover.save()});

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

/// Returns nothing if the contact is not closing, has no leverage, or drives the body where it is jammed.
std::optional<Pushing::Plan> Pushing::planShove(const Mover& pusher, PushedBody& body, const CastHit& hit,
                                                const Pose& to) {
  const Vec3 into = -hit.impact.closest.normal;
  const Vec3 travel = pusher.travelOf(hit, to);
  const Vec3 direction = driven(into, travel, world_.up());
  const double closing = dot(travel, into);
  const double leverage = dot(direction, into);
  if (closing <= 0 || leverage < kLeastYield || body.isJammed(direction)) return {};

  const double gap = pusher.restGap(hit.id);
  const double own = pusher.ownGap(hit.id);
  const double size = std::clamp(body.selection.gap(), kLeastSize * own, own) / kGapPerSize;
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
    world_.broadPhase().cast(body.selection.reach(part, pose), direction, limit, [&](ObjectId id) {
      if (!body.selection.collidesWith(part, id) || lead_.selection().partOf(id) != nullptr) return;
      const auto group = groups_.groupOf(id);
      const auto other = group ? met_.find(*group) : met_.end();
      if (other == met_.end() || other->second->mover.pose().offset == Vec3{}) limit = -1;
    });
  }
  return limit;
}

void Pushing::prepare(PushedBody& body) {
  if (!body.rank) survey(body);
  lookAgain(body);
  body.selection.releaseTwins(body.mover.pose());
  body.selection.beginEvent(body.mover.pose());
}

/// Returns the translation that a plan asks of a body. One that has climbed something also heads back down.
Vec3 Pushing::wayFor(const PushedBody& body, const Plan& plan) const {
  const Vec3 up = world_.up();
  const double climbed =
      isLevel(plan.direction, up) ? std::max(0.0, dot(body.mover.pose().offset, up) - body.lifted) : 0;
  return plan.direction * (plan.depth / dot(plan.direction, plan.into)) -
         up * std::min(climbed, kDescent * plan.depth);
}

/// Writes the body to the world and returns true, if the way that it `moved` made room for its pusher.
bool Pushing::keepIfYielded(PushedBody& body, const Plan& plan, Vec3 moved) {
  const double yielded = dot(moved, plan.into);
  if (yielded < kFullShare * plan.depth) ++body.short_shoves;
  if (yielded <= std::max(std::min(plan.depth, plan.gap) / 2, kLeastYield * length(moved))) return false;
  ++moves_;
  body.last_direction = plan.direction;
  if (yielded < kPoorShare * plan.depth) ++body.poor_shoves;
  if (!isLevel(plan.direction, world_.up())) body.lifted += dot(moved, world_.up());
  body.placeIn(world_, body.mover.pose());
  return true;
}

void Pushing::takeBackShovesFrom(std::size_t first) {
  for (; shoves_.size() > first; shoves_.pop_back()) {
    const Shove& last = shoves_.back();
    last.body->mover.restore(last.before);
    last.body->placeIn(world_, last.before.pose);
  }
}

bool Pushing::closeUp(std::span<const Contact> rests) {
  forgetTries();
  if (shoves_.empty()) return false;

  // Find where each body stood before its first shove.
  std::vector<std::pair<PushedBody*, Pose>> starts;
  for (const Shove& shove : std::exchange(shoves_, {})) {
    if (shove.body->shoves++ == 0) starts.emplace_back(shove.body, shove.before.pose);
  }
  for (const auto& [body, start] : starts) body->shoves = 0;
  for (const Contact& contact : rests) {
    std::erase_if(
        starts, [&](const auto& entry) { return entry.first->selection.partOf(contact.object) != nullptr; });
  }

  // Slide each back toward that place. One that comes back may make room for another, hence the passes.
  place(lead_);
  const std::uint64_t before = moves_;
  for (int pass = 0; pass < kCloseUpPasses; ++pass) {
    const std::uint64_t moves = moves_;
    for (const auto& [body, start] : starts) slideBack(*body, start);
    if (moves == moves_) break;
  }
  lead_.obstaclesMoved();
  return before != moves_;
}

/// Moves a body straight toward `start`, as far as is clear.
void Pushing::slideBack(PushedBody& body, const Pose& start) {
  Mover& mover = body.mover;
  if (mover.pose().offset == start.offset) return;
  lookAgain(body);
  const auto hit = mover.castTo(start);
  if (hit && hit->at_once) return;
  const Vec3 back = start.offset - mover.pose().offset;
  mover.moveTo(hit ? shifted(mover.pose(), back * hit->impact.halt) : start);
  if (length(mover.pose().offset - start.offset) < kLeastKept * length(back)) ++body.poor_shoves;
  body.placeIn(world_, mover.pose());
  ++moves_;
}

void Pushing::beginEvent() {
  forgetTries();
  for (PushedBody* body : surveyed_) body->poor_shoves = body->short_shoves = 0;
}

/// Lets every body be shoved afresh, now that the lead has moved.
void Pushing::forgetTries() {
  for (PushedBody* body : std::exchange(tried_, {})) {
    body->placeIn(world_, body->mover.pose());  // an abandoned event may have left it in mid-shove
    lead_.obstaclesMoved();
    body->busy = false;
    body->shoves = 0;
    body->last_direction = {};
    body->jammed.clear();
  }
}

void Pushing::resurvey() {
  beginEvent();
  shoves_.clear();
  for (PushedBody* body : std::exchange(surveyed_, {})) survey(*body);
}

/// Returns the body that a pushable object belongs to, making it if it has not been met before.
PushedBody& Pushing::bodyOf(ObjectId id) {
  JOSTLE_ASSERT(mayPush(id));
  const std::size_t group = groups_.groupOf(id).value_or(0);
  if (!met_.contains(group)) {
    GrabOptions options;
    options.ignore = ignore_;
    auto body = std::make_unique<PushedBody>(world_, groups_.members(group), options);
    body->selection.reportTo(lead_.selection().witness());
    body->selection.deferTo([this, junior = body.get()](ObjectId other) { return seniorOf(other, *junior); });
    met_.emplace(group, std::move(body));
  }
  return *met_[group];
}

/// Writes a mover's parts to the world, so that the others collide with it where it now is.
void Pushing::place(Mover& mover) {
  for (const Part& part : mover.selection().parts())
    world_.place(part.id, mover.selection().grip().carry(part.shape.grabbed, mover.pose()));
}

/// The lead is senior to every body, and a body is senior to those that were surveyed after it.
std::optional<Senior> Pushing::seniorOf(ObjectId id, const PushedBody& junior) {
  const Mover* owner = &lead_;
  if (const auto group = groups_.groupOf(id)) {
    const auto found = met_.find(*group);
    if (found == met_.end() || !found->second->rank || found->second->rank >= junior.rank) return {};
    owner = &found->second->mover;
  }
  const Part* part = owner->selection().partOf(id);
  if (part == nullptr) return {};
  return Senior{&owner->selection(), part, &owner->pose()};
}

/// Gives a body the next rank, and finds its allowances.
void Pushing::survey(PushedBody& body) {
  body.senior_reach = 0;
  for (const PushedBody* senior : surveyed_) {
    for (const ObjectId id : body.ids)
      body.senior_reach = std::max(body.senior_reach, senior->selection.reachAgainst(id));
  }
  body.rank = surveyed_.size();
  body.mover.forgetContacts();
  try {
    body.selection.survey(body.mover.pose());
  } catch (...) {  // a mesh on demand failed
    body.rank.reset();
    throw;
  }
  surveyed_.push_back(&body);
}

/// Brings a body up to date before it moves, since the others have moved meanwhile.
void Pushing::lookAgain(PushedBody& body) {
  double reach = body.senior_reach;
  for (const ObjectId id : body.ids) reach = std::max(reach, lead_.selection().reachAgainst(id));
  body.selection.setSeniorReach(reach);
  body.mover.obstaclesMoved();
}

const std::vector<ObjectId>& Pushing::pushed() {
  for (PushedBody* body : tried_) body->placeIn(world_, body->mover.pose());
  const std::size_t known = pushed_.size();
  for (auto& [group, body] : met_) {
    if (body->reported || body->mover.pose().offset == Vec3{}) continue;
    body->reported = true;
    pushed_.insert(pushed_.end(), body->ids.begin(), body->ids.end());
  }
  if (pushed_.size() > known) std::sort(pushed_.begin(), pushed_.end());
  return pushed_;
}

void Pushing::undo() {
  for (const auto& [group, body] : met_) body->placeIn(world_, {});
}

}  // namespace jostle
