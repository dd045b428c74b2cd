#include "drag/pushed_bodies.h"

#include <utility>

namespace jostle {

PushedBody* PushedBodies::find(ObjectId id) const {
  const auto group = groups_.groupOf(id);
  const auto found = group ? met_.find(*group) : met_.end();
  return found == met_.end() ? nullptr : found->second.get();
}

PushedBody& PushedBodies::of(ObjectId id) {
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

void PushedBodies::prepare(PushedBody& body) {
  if (!body.rank) survey(body);
  double reach = body.senior_reach;
  for (const ObjectId id : body.ids) reach = std::max(reach, lead_.selection().reachAgainst(id));
  body.selection.setSeniorReach(reach);
  body.mover.obstaclesMoved();
}

void PushedBodies::beginEvent() {
  if (!met_.empty()) lead_.obstaclesMoved();
  for (auto& [group, body] : met_) {
    place(*body);
    body->event_start = body->mover.pose().offset;
    body->poor_shoves = 0;
    body->answer = PushedBody::Answer::kFree;
  }
}

void PushedBodies::resurvey() {
  for (PushedBody* body : std::exchange(surveyed_, {})) survey(*body);
}

void PushedBodies::place(Mover& mover) {
  for (const Part& part : mover.selection().parts())
    world_.place(part.id, mover.selection().grip().carry(part.shape.grabbed, mover.pose()));
}

void PushedBodies::shift(PushedBody& body, Vec3 by) {
  body.mover.moveTo(shifted(body.mover.pose(), by));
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

const std::vector<ObjectId>& PushedBodies::pushed() {
  const std::size_t known = pushed_.size();
  for (auto& [group, body] : met_) {
    if (body->reported || body->mover.pose().offset == Vec3{}) continue;
    body->reported = true;
    pushed_.insert(pushed_.end(), body->ids.begin(), body->ids.end());
  }
  if (pushed_.size() > known) std::sort(pushed_.begin(), pushed_.end());
  return pushed_;
}

void PushedBodies::undo() {
  for (const auto& [group, body] : met_) body->placeIn(world_, {});
}

}  // namespace jostle
