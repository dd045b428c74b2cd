#include "drag/pushed_bodies.h"

#include <utility>

namespace jostle {

PushedBodies::PushedBodies(World& world, Mover& lead, const PushGroups& groups, std::vector<ObjectId> ignore)
    : world_(world), lead_(lead), groups_(groups), ignore_(std::move(ignore)), of_group_(groups.count()) {
  std::sort(ignore_.begin(), ignore_.end());
}

PushedBody& PushedBodies::of(ObjectId id) {
  JOSTLE_ASSERT(mayPush(id));
  const std::size_t group = groups_.groupOf(id).value_or(0);
  if (of_group_[group] == nullptr) {
    PushedBody& body = met_.emplace_back(world_, groups_.members(group));
    body.selection.alsoIgnore(ignore_);
    body.selection.reportTo(lead_.selection().witness());
    body.selection.deferTo([this, &body](ObjectId other) { return seniorOf(other, body); });
    unreported_.push_back(&body);
    of_group_[group] = &body;
  }
  wake(*of_group_[group]);
  return *of_group_[group];
}

void PushedBodies::wake(PushedBody& body) {
  if (!std::exchange(body.is_awake, true)) awake_.push_back(&body);
}

void PushedBodies::prepare(PushedBody& body) {
  wake(body);
  if (!body.rank) survey(body);
  double reach = body.senior_reach;
  for (const ObjectId id : body.ids) reach = std::max(reach, lead_.selection().reachAgainst(id));
  body.selection.setSeniorReach(reach);
  body.mover.obstaclesMoved();
}

void PushedBodies::beginEvent() {
  if (!met_.empty()) lead_.obstaclesMoved();
  std::vector<PushedBody*> were_awake = std::exchange(awake_, {});
  changeAll(were_awake, [&](PushedBody* body) {
    // One that was shown away from where it is collided must be shown so again.
    const bool was_elsewhere = !body->isPlacedIn(world_);
    place(*body);
    body->event_start = body->mover.pose().offset;
    body->poor_shoves = 0;
    body->answer = PushedBody::Answer::kFree;
    body->is_awake = false;
    // A body with a twin must notice when that has gone.
    const std::vector<Part>& parts = body->selection.parts();
    if (was_elsewhere || body->mayHover() ||
        std::any_of(parts.begin(), parts.end(), [](const Part& part) { return !part.twins.empty(); }))
      wake(*body);
  });
}

void PushedBodies::resurvey() {
  // A body that an error leaves without a rank is surveyed when it is next cast.
  const std::vector<PushedBody*> by_rank = std::exchange(surveyed_, {});
  allowed_reach_.clear();
  changeAll(met_, [&](PushedBody& body) {
    body.rank.reset();
    body.planes.clear();
    body.grounded_at.reset();
    wake(body);
  });
  for (PushedBody* body : by_rank) survey(*body);
}

void PushedBodies::place(Mover& mover) {
  changeAll(mover.selection().parts(), [&](const Part& part) {
    world_.place(part.id, mover.selection().grip().carry(part.shape.grabbed, mover.pose()));
  });
}

void PushedBodies::shift(PushedBody& body, Vec3 by) {
  body.mover.moveTo(shifted(body.mover.pose(), by));
  body.last_shift = ++shifts_;
  place(body);
  lead_.obstaclesMoved();
}

void PushedBodies::show(PushedBody& body, Vec3 by) { body.placeIn(world_, shifted(body.mover.pose(), by)); }

/// The lead is senior to every body, and a body is senior to those that were surveyed after it.
std::optional<Senior> PushedBodies::seniorOf(ObjectId id, const PushedBody& junior) const {
  const Mover* owner = &lead_;
  if (mayPush(id)) {
    const PushedBody* other = find(id);
    if (other == nullptr || !other->rank || other->rank >= junior.rank) return {};
    owner = &other->mover;
  }
  const Part* part = owner->selection().partOf(id);
  if (part == nullptr) return {};
  return Senior{&owner->selection(), part, &owner->pose()};
}

/// Gives a body the next rank, and finds its allowances.
void PushedBodies::survey(PushedBody& body) {
  safepoint();
  double allowed = 0;
  for (const ObjectId id : body.ids) {
    if (const auto found = allowed_reach_.find(id); found != allowed_reach_.end())
      allowed = std::max(allowed, found->second);
  }
  body.senior_reach = kReachGaps * widest_gap_ + allowed;
  body.rank = surveyed_.size();
  body.mover.forgetContacts();
  try {
    body.selection.survey(body.mover.pose());
  } catch (...) {  // a safepoint threw, or a mesh on demand failed
    body.rank.reset();
    throw;
  }
  surveyed_.push_back(&body);
  widest_gap_ = std::max(widest_gap_, body.selection.widestGap());
  for (const Part& part : body.selection.parts()) {
    for (const auto& [id, allowance] : part.allowances) {
      if (mayPush(id)) allowed_reach_[id] = std::max(allowed_reach_[id], allowance.reach());
    }
  }
}

const std::vector<ObjectId>& PushedBodies::pushed() {
  const auto known = std::ssize(pushed_);
  std::erase_if(unreported_, [&](const PushedBody* body) {
    const bool has_moved = body->mover.pose().offset != Vec3{};
    if (has_moved) pushed_.insert(pushed_.end(), body->ids.begin(), body->ids.end());
    return has_moved;
  });
  std::sort(pushed_.begin() + known, pushed_.end());
  std::inplace_merge(pushed_.begin(), pushed_.begin() + known, pushed_.end());
  return pushed_;
}

bool PushedBodies::hasDisplacedAny() const {
  return std::any_of(met_.begin(), met_.end(),
                     [](const PushedBody& body) { return body.mover.pose().offset != Vec3{}; });
}

bool PushedBodies::takePosesFromWorld() {
  bool was_any_elsewhere = false;
  for (PushedBody& body : met_) {
    if (body.isPlacedIn(world_)) continue;
    was_any_elsewhere = true;
    const Vec3 offset = world_.instance(body.ids[0]).matrix.translation - body.grabbed[0].translation;
    body.mover.moveTo(shifted(Pose{}, offset));
    body.lifted = std::min(body.lifted, std::max(0.0, body.height()));
  }
  return was_any_elsewhere;
}

void PushedBodies::undo() {
  for (const PushedBody& body : met_) body.placeIn(world_, {});
}

}  // namespace jostle
