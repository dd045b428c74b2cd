#include "drag/mover.h"

#include "base/safepoint.h"
#include "drag/allowed_dofs.h"

namespace jostle {
namespace {

constexpr std::size_t kMaxCachedContacts = 24;

/// Each try casts the whole selection, and one lift usually frees all its parts.
constexpr int kMaxLifts = 8;

/// A flush pose may be out by this many gaps.
constexpr double kFlushErrorGaps = 1e-3;
/// This many gaps short of a flush pose, the swept SAT can still tell a flat contact from a crossing.
constexpr double kFlushShortfallGaps = 0.08;

/// Two contacts whose normals have a cosine above the first press the same way. Above the second, the user is
/// shown only one of them.
constexpr double kAlikeNormals = 0.9;
constexpr double kSameNormals = 0.99;

}  // namespace

void Mover::moveTo(const Pose& pose) {
  JOSTLE_ASSERT(std::isfinite(lengthSq(pose.offset) + largestEntry(pose.linear)));
  const bool scaled = pose.scale != pose_.scale;
  pose_ = pose;
  cache_is_stale_ = true;
  if (scaled) selection_.fitGaps(pose);
}

void Mover::restart(const Pose& pose, std::span<const Vec3> barred) {
  // The pose may be the flush one that was shown. That must not bring a collided copy into its obstacle.
  const World& world = selection_.world();
  for (Part& part : selection_.parts()) {
    for (auto& [id, allowance] : part.allowances) {
      if (world.contains(id) && !allowance.passes() && pose.offset != pose_.offset &&
          isNear(selection_.moverAgainst(part, id, pose), world.instance(id),
                 kStartGaps * allowance.gaps(part.gap).stop))
        allowance.holdStill(pose.offset - pose_.offset);
    }
  }
  moveTo(pose);
  forgetContacts();
  selection_.survey(pose);
  liftOffTouches(barred);
}

Mover::Saved Mover::save() const {
  Saved saved{pose_, cache_, {}};
  for (const Part& part : selection_.parts()) saved.allowances.push_back(part.allowances);
  return saved;
}

void Mover::restore(const Saved& saved) {
  JOSTLE_ASSERT(saved.allowances.size() == selection_.parts().size());
  moveTo(saved.pose);
  cache_ = saved.cache;
  for (std::size_t k = 0; k < saved.allowances.size(); ++k)
    selection_.parts()[k].allowances = saved.allowances[k];
}

/// Where an allowance's offset is only a gap or two, really moves the selection by it and drops the
/// allowance.
void Mover::liftOffTouches(std::span<const Vec3> barred) {
  const Vec3 start = pose_.offset;
  int tries = 0;
  for (Part& part : selection_.parts()) {
    for (auto next = part.allowances.begin(); next != part.allowances.end();) {
      const auto entry = next++;
      const Vec3 offset = entry->second.offset();
      if (entry->second.shape() || entry->second.passes() ||
          entry->second.isDeeperThan(kFlushGaps * part.gap))
        continue;
      const MeshInstance mover = shifted(selection_.moverAgainst(part, entry->first, pose_), -offset);
      const MeshInstance obstacle = selection_.world().instance(entry->first);
      bool clear = !isNear(mover, obstacle, kStopGaps * part.gap);
      const Vec3 lift = pose_.offset + offset - start;
      const bool can_hide = length(lift - outside(lift, barred)) <= kMostHiddenGaps * selection_.gap();
      if (!clear && can_hide && tries++ < kMaxLifts && !castTo(shifted(pose_, offset))) {
        clear = !isNear(shifted(mover, offset), obstacle, kStopGaps * part.gap);
        if (clear) moveTo(shifted(pose_, offset));
      }
      if (clear) part.allowances.erase(entry);
      forgetContacts();
    }
  }
}

bool Mover::dropPhantomContact() {
  refreshCache();
  for (auto contact = cache_.begin(); contact != cache_.end(); ++contact) {
    const auto repeats = [&](const ContactPoint& other) {
      return other.id.part == contact->id.part && other.id.obstacle == contact->id.obstacle &&
             dot(other.closest.normal, contact->closest.normal) > kAlikeNormals;
    };
    if (selection_.partIn(contact->id).allowances.empty() || std::any_of(cache_.begin(), contact, repeats))
      continue;
    cache_is_stale_ = true;
    if (selection_.setAside(contact->id, contact->closest.normal, pose_)) return true;
  }
  return false;
}

Motion Mover::motionOf(const Part& part, ObjectId obstacle, const Pose& to) const {
  const MeshInstance start = selection_.moverAgainst(part, obstacle, pose_);
  if (to.linear == pose_.linear) return sliding(start, to.offset - pose_.offset);
  return {start, selection_.grip().change(Selection::shapeAgainst(part, obstacle).grabbed, pose_, to)};
}

/// Returns the share of the way to `to` in which the fastest point travels about this many gaps.
double Mover::timeToTravel(const Pose& to, double gaps) const {
  const double turned = largestEntry(to.linear - pose_.linear);
  const double travel = length(to.offset - pose_.offset) + (turned > 0 ? turned * selection_.radius({}) : 0);
  return gaps * selection_.gap() / std::max(travel, 1e-300);
}

PlacedPair Mover::place(const ContactId& contact) const {
  const Part& part = selection_.partIn(contact);
  return {selection_.moverAgainst(part, contact.obstacle, pose_),
          selection_.obstacleTo(part, contact.obstacle), contact.pair};
}

/// Measures the cached contacts again if anything has moved, and drops those that are no longer near.
void Mover::refreshCache() {
  if (!cache_is_stale_) return;
  cache_is_stale_ = false;
  for (ContactPoint& contact : cache_) contact = measure(contact.id);
  std::erase_if(cache_, [&](const ContactPoint& contact) {
    return contact.closest.distance > kNearGaps * nearGap(contact.id);
  });
}

/// Adds a contact to the cache, in place of the oldest if the cache is full.
void Mover::remember(const ContactId& contact) {
  if (std::any_of(cache_.begin(), cache_.end(),
                  [&](const ContactPoint& known) { return known.id == contact; }))
    return;
  if (cache_.size() == kMaxCachedContacts) cache_.erase(cache_.begin());
  cache_.push_back(measure(contact));
}

std::optional<Impact> Mover::impactOf(const ContactPoint& contact, const Pose& to, double limit) const {
  const ContactId& id = contact.id;
  const Part& part = selection_.partIn(id);
  return timeOfImpact(contact.triangles.mover, velocityOf(motionOf(part, id.obstacle, to), id.pair.mover),
                      contact.triangles.obstacle, contact.closest, selection_.gapsAgainst(part, id.obstacle),
                      limit);
}

/// The broad phase: calls `visit(index, part, obstacle)` for each obstacle whose box a part may meet on its
/// way.
template <class Visit>
void Mover::forEachCandidate(const Pose& to, const double& limit, const Visit& visit) {
  for (std::size_t k = 0; k < selection_.parts().size() && limit >= 0; ++k) {
    if (k > 0) safepoint();
    Part& part = selection_.parts()[k];
    Aabb box = selection_.reach(part, pose_);
    if (to.linear != pose_.linear)
      box = merged(box, selection_.reach(part, shifted(to, pose_.offset - to.offset)));
    selection_.world().broadPhase().cast(box, to.offset - pose_.offset, limit, [&](ObjectId id) {
      if (selection_.collidesWith(part, id)) visit(k, part, id);
    });
  }
}

std::optional<CastHit> Mover::castTo(const Pose& to, double soon) {
  // Try the cached contacts first. One of them usually blocks at once, and then nothing else is tested.
  refreshCache();
  const double at_once = timeToTravel(to, soon);
  std::optional<CastHit> first;
  for (const ContactPoint& contact : cache_) {
    const auto impact = impactOf(contact, to, first ? first->impact.time : 1);
    if (impact) first = {contact.id, *impact};
  }

  // Cast each part against each obstacle in its way, as far as the earliest halt so far.
  double limit = !first ? 1 : first->impact.halt <= at_once ? -1 : first->impact.halt;
  forEachCandidate(to, limit, [&](std::size_t index, Part& part, ObjectId id) {
    const auto hit = castShape(motionOf(part, id, to), selection_.obstacleTo(part, id),
                               selection_.gapsAgainst(part, id), limit, at_once, &part.planes);
    if (hit) first = {{index, id, hit->pair}, hit->impact};
  });
  if (!first) return {};

  first->at_once = limit < 0;
  remember(first->id);
  return first;
}

CastHit Mover::earliest(const CastHit& hit, const Pose& to) {
  Part& part = selection_.partIn(hit.id);
  const ObjectId id = hit.id.obstacle;
  // With almost no band between resting and stopping, the first pair to halt is the first to meet.
  const double stop = selection_.gapsAgainst(part, id).stop;
  double limit = 0.99 * hit.impact.time;
  const auto earlier = castShape(motionOf(part, id, to), selection_.obstacleTo(part, id), {1.01 * stop, stop},
                                 limit, 0, &part.planes);
  return earlier ? CastHit{{hit.id.part, id, earlier->pair}, earlier->impact, hit.at_once} : hit;
}

bool Mover::blocksAtOnce(const ContactId& contact, const Pose& to, double soon) const {
  const auto impact = impactOf(measure(contact), to, 1);
  return impact && impact->halt <= timeToTravel(to, soon);
}

double Mover::travel(Vec3 by, const std::optional<CastHit>& hit) {
  const double share = !hit ? 1 : hit->at_once ? 0 : hit->impact.halt;
  JOSTLE_ASSERT(share >= 0 && share <= 1);
  moveTo(shifted(pose_, by * share));
  return length(by) * share;
}

bool Mover::mayShowAfter(Vec3 by) {
  if (by == Vec3{}) return true;
  if (length(by) > kFlushGaps * selection_.widestGap() || selection_.rounding() >= 0.1 * selection_.gap())
    return false;

  // The cached contacts are tested exactly, at the pose itself.
  refreshCache();
  for (const ContactPoint& contact : cache_) {
    const Triangle moved = shifted(contact.triangles.mover, by);
    const double error = kFlushErrorGaps * ownGap(contact.id);
    if (separationAlong(moved, contact.triangles.obstacle, contact.closest.normal) < -error) return false;
  }
  // Everything else is tested by a cast that stops just short of it.
  const Pose to =
      shifted(pose_, by * std::max(0.0, 1 - 2 * kFlushShortfallGaps * selection_.gap() / length(by)));
  double limit = 1;
  forEachCandidate(to, limit, [&](std::size_t, Part& part, ObjectId id) {
    const Gaps gaps = part.allowances.contains(id) ? selection_.gapsAgainst(part, id)
                                                   : Gaps{part.gap, kFlushErrorGaps * part.gap};
    castShape(motionOf(part, id, to), selection_.obstacleTo(part, id), gaps, limit, 1, &part.planes);
  });
  return limit > 0;
}

Vec3 Mover::armOf(const CastHit& hit) const {
  const CollisionShape& shape = Selection::shapeAgainst(selection_.partIn(hit.id), hit.id.obstacle);
  const Vec3 local = blend(shape.mesh.data().tree().triangle(hit.id.pair.mover), hit.impact.closest.weights);
  return shifted(shape.grabbed, -selection_.grip().pivot) * local;
}

Vec3 Mover::travelOf(const CastHit& hit, const Pose& to) const {
  return (to.linear - pose_.linear) * armOf(hit) + (to.offset - pose_.offset);
}

std::vector<ContactId> Mover::contactsWithin(std::size_t part, ObjectId obstacle, double gaps,
                                             std::size_t most) const {
  const Part& moving = selection_.parts()[part];
  const MeshInstance mover = selection_.moverAgainst(moving, obstacle, pose_);
  const double reach = gaps * nearGap({part, obstacle, {}});
  std::vector<ContactId> found;
  for (const TrianglePair pair : nearPairs(mover, selection_.obstacleTo(moving, obstacle), reach, most))
    found.push_back({part, obstacle, pair});
  return found;
}

void Mover::feelAround() {
  const double limit = 0;
  forEachCandidate(pose_, limit, [&](std::size_t index, Part&, ObjectId id) {
    for (const ContactId& contact : contactsWithin(index, id, kNearGaps, 2)) {
      if (cache_.size() < kMaxCachedContacts) cache_.push_back(measure(contact));
    }
  });
}

std::vector<Contact> Mover::contacts() {
  refreshCache();
  std::vector<Contact> found;
  for (const bool round : {false, true}) {  // of two at one point, the flat one has the truer normal
    for (const ContactPoint& cached : cache_) {
      const ClosestPoints& closest = cached.closest;
      const double gap = nearGap(cached.id);
      if (closest.isRound() != round || closest.distance <= 0 || closest.distance > kNearGaps * gap) continue;
      const Vec3 point = blend(cached.triangles.mover, closest.weights) - closest.normal * closest.distance;
      const Contact contact{cached.id.obstacle, cached.triangles.origin + point, closest.normal};
      const auto repeats = [&](const Contact& other) {
        return other.object == contact.object && length(other.point - contact.point) < kSeamGaps * gap &&
               (round || dot(other.normal, contact.normal) > kSameNormals);
      };
      if (std::none_of(found.begin(), found.end(), repeats)) found.push_back(contact);
    }
  }
  return found;
}

}  // namespace jostle
