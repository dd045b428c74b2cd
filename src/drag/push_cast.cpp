// In a heap, nineteen casts in twenty miss. Pushed bodies never turn, so a plane that once lay between two of
// them usually still does, and it spares the walk through their meshes.
#include "drag/push_cast.h"

namespace jostle {
namespace {

/// Returns false if an allowance has put another shape in the object's place.
bool hasOwnShape(const World& world, ObjectId id, const MeshInstance& collided) {
  const MeshInstance own = world.instance(id);
  return collided.mesh == own.mesh && collided.matrix.linear == own.matrix.linear;
}

}  // namespace

PushCast::PushCast(PushedBodies& bodies, Mover& mover, std::size_t part, ObjectId obstacle, Vec3 direction)
    : bodies_(bodies),
      selection_(mover.selection()),
      part_(selection_.parts()[part]),
      id_{part, obstacle, {}},
      direction_(direction),
      mover_(selection_.moverAgainst(part_, obstacle, mover.pose())),
      obstacle_(selection_.obstacleTo(part_, obstacle)),
      gaps_(selection_.gapsAgainst(part_, obstacle)) {
  // The lead may turn, so no plane lasts against it.
  PushedBody* const body = bodies.find(part_.id);
  PushedBody* const other = bodies.find(obstacle);
  if (body == nullptr || (other == nullptr && bodies.isLead(obstacle)) ||
      !hasOwnShape(bodies.world(), part_.id, mover_) || !hasOwnShape(bodies.world(), obstacle, obstacle_))
    return;
  obstacle_keeps_plane_ = other != nullptr && obstacle < part_.id;
  planes_ = obstacle_keeps_plane_ ? &other->planes : &body->planes;
}

void PushCast::asShown(Vec3 lead_shift) {
  const PushedBody* other = bodies_.find(id_.obstacle);
  const Selection& theirs = other != nullptr ? other->selection : bodies_.lead().selection();
  const Part* their_part = theirs.partOf(id_.obstacle);
  if (their_part == nullptr) return;
  if (other == nullptr) obstacle_ = shifted(obstacle_, lead_shift);
  if (part_.allowanceAgainst(id_.obstacle) != nullptr || their_part->allowanceAgainst(part_.id) != nullptr)
    return;
  const double gap = std::min(part_.gap, their_part->gap);
  gaps_ = {gap, kStopGaps * gap};
}

StraightCast PushCast::forKeeper() const {
  return obstacle_keeps_plane_ ? StraightCast{obstacle_, mover_, -direction_, gaps_.stop}
                               : StraightCast{mover_, obstacle_, direction_, gaps_.stop};
}

double PushCast::knownClear() const {
  const SeparatingPlane* plane = planes_ != nullptr ? planes_->find(part_.id, id_.obstacle) : nullptr;
  return plane != nullptr ? plane->clearRun(forKeeper()) : 0;
}

double PushCast::findClear(double length) {
  if (planes_ == nullptr) return 0;
  SeparatingPlane& plane = planes_->of(part_.id, id_.obstacle);
  const StraightCast straight = forKeeper();
  if (plane.clearRun(straight) < length) plane.fit(straight, length);
  return plane.clearRun(straight);
}

std::optional<PushCast::Met> PushCast::cast(double length, double share) {
  if (findClear(share * length) >= share * length) return {};
  const double at_once = kStopGaps * selection_.gap() / length;
  const auto hit =
      castShape(sliding(mover_, direction_ * length), obstacle_, gaps_, share, at_once, &part_.planes);
  if (!hit) return {};
  return Met{{{id_.part, id_.obstacle, hit->pair}, hit->impact, share < 0}, std::max(share, 0.0)};
}

std::optional<CastHit> castLeadAmong(PushedBodies& bodies, Vec3 way,
                                     const std::function<bool(ObjectId)>& counts) {
  Mover& lead = bodies.lead();
  std::optional<CastHit> first;
  double limit = 1;
  forEachInWay(lead, way, limit, [&](std::size_t part, ObjectId id) {
    safepoint();
    if (limit <= 0 || !counts(id) || !lead.selection().collidesWith(lead.selection().parts()[part], id))
      return;
    if (const auto met = PushCast(bodies, lead, part, id, normalized(way)).cast(length(way), limit)) {
      first = met->hit;
      limit = met->share;
    }
  });
  return first;
}

}  // namespace jostle
