#include "drag/mover.h"

#include "base/tolerances.h"
#include "drag/allowed_dofs.h"

namespace jostle {
namespace {

constexpr std::size_t kMaxNear = 24;

/// Each try sweeps the whole selection, and one lift usually frees all its parts.
constexpr int kMaxLifts = 8;

/// In gaps: what a flush pose may be out by, and how far short of it the single-precision filters can
/// still tell a flat contact from a crossing.
constexpr double kFlushError = 1e-3;
constexpr double kFlushShortfall = 0.08;

}  // namespace

void Mover::moveTo(const Pose& pose) {
  const bool scaled = pose.scale != pose_.scale;
  pose_ = pose;
  near_is_stale_ = true;
  if (scaled) selection_.fitGaps(pose);
}

void Mover::restart(const Pose& pose, std::span<const Vec3> barred) {
  moveTo(pose);
  forgetTouches();
  selection_.survey(pose);
  liftOffTouches(barred);
}

Mover::Saved Mover::save() const {
  Saved saved{pose_, near_, {}};
  for (const Part& part : selection_.parts()) saved.allowances.push_back(part.allowances);
  return saved;
}

void Mover::restore(const Saved& saved) {
  moveTo(saved.pose);
  near_ = saved.known;
  for (std::size_t k = 0; k < saved.allowances.size(); ++k)
    selection_.parts()[k].allowances = saved.allowances[k];
}

void Mover::liftOffTouches(std::span<const Vec3> barred) {
  const Vec3 start = pose_.offset;
  int tries = 0;
  for (Part& part : selection_.parts()) {
    for (auto next = part.allowances.begin(); next != part.allowances.end();) {
      const auto entry = next++;
      const ObjectId id = entry->first;
      const Allowance allowance = entry->second;
      if (allowance.shape || length(allowance.offset) > kFlushGaps * part.gap) continue;
      const MeshInstance body = shifted(selection_.bodyAgainst(part, id, pose_), -allowance.offset);
      bool clear = !isNear(body, selection_.world().instance(id), kStopGaps * part.gap);
      const Vec3 lift = pose_.offset + allowance.offset - start;
      const bool hides = length(lift - outside(lift, barred)) <= kMostHiddenGaps * selection_.gap();
      if (!clear && hides && tries++ < kMaxLifts && !sweepTo(shifted(pose_, allowance.offset))) {
        clear =
            !isNear(shifted(body, allowance.offset), selection_.world().instance(id), kStopGaps * part.gap);
        if (clear) moveTo(shifted(pose_, allowance.offset));
      }
      if (clear) part.allowances.erase(entry);
      forgetTouches();
    }
  }
}

bool Mover::dropPhantoms() {
  refreshNear();
  for (auto known = near_.begin(); known != near_.end(); ++known) {
    const auto repeats = [&](const ContactPoint& other) {
      return other.touch.part == known->touch.part && other.touch.obstacle == known->touch.obstacle &&
             dot(other.apart.normal, known->apart.normal) > 0.9;
    };
    if (known->touch.part->allowances.empty() || std::any_of(near_.begin(), known, repeats)) continue;
    near_is_stale_ = true;
    if (selection_.setAside(*known->touch.part, known->touch.obstacle, known->apart.normal, pose_))
      return true;
  }
  return false;
}

Motion Mover::motionOf(const Part& part, ObjectId obstacle, const Pose& to) const {
  const MeshInstance body = selection_.bodyAgainst(part, obstacle, pose_);
  if (to.linear == pose_.linear) return sliding(body, to.offset - pose_.offset);
  return {body, selection_.grip().change(selection_.shapeAgainst(part, obstacle).grabbed, pose_, to)};
}

double Mover::atOnce(const Pose& to, double soon) const {
  const double turned = largestEntry(to.linear - pose_.linear);
  const double travel = length(to.offset - pose_.offset) + (turned > 0 ? turned * selection_.radius({}) : 0);
  return soon * selection_.gap() / std::max(travel, 1e-300);
}

PlacedPair Mover::place(const ContactId& touch) const {
  return {selection_.bodyAgainst(*touch.part, touch.obstacle, pose_),
          selection_.obstacleTo(*touch.part, touch.obstacle), touch.pair};
}

ContactPoint Mover::measure(const ContactId& touch) const {
  const PlacedPair placed = place(touch);
  return {touch, placed, closestPoints(placed.mover, placed.obstacle)};
}

void Mover::refreshNear() {
  if (!near_is_stale_) return;
  near_is_stale_ = false;
  for (ContactPoint& known : near_) known = measure(known.touch);
  std::erase_if(near_, [&](const ContactPoint& known) {
    return known.apart.distance > kNearGaps * gapOf(known.touch);
  });
}

std::optional<Impact> Mover::impactOf(const ContactPoint& known, const Pose& to, double limit) const {
  const ContactId& touch = known.touch;
  return timeOfImpact(
      known.placed.mover, velocityOf(motionOf(*touch.part, touch.obstacle, to), touch.pair.mover),
      known.placed.obstacle, known.apart, selection_.gapsAgainst(*touch.part, touch.obstacle), limit);
}

template <class Visit>
void Mover::forEachMeeting(const Pose& to, const double& limit, const Visit& visit) {
  for (Part& part : selection_.parts()) {
    if (limit < 0) return;
    Aabb box = selection_.reach(part, pose_);
    if (to.linear != pose_.linear)
      box = merged(box, selection_.reach(part, shifted(to, pose_.offset - to.offset)));
    selection_.world().broadPhase().cast(box, to.offset - pose_.offset, limit, [&](ObjectId id) {
      if (selection_.meets(part, id)) visit(part, id);
    });
  }
}

std::optional<CastHit> Mover::sweepTo(const Pose& to, double soon) {
  refreshNear();
  const double at_once = atOnce(to, soon);
  std::optional<CastHit> first;
  for (const ContactPoint& known : near_) {
    const auto impact = impactOf(known, to, first ? first->impact.time : 1);
    if (impact) first = {known.touch, *impact};
  }
  double limit = !first ? 1 : first->impact.halt <= at_once ? -1 : first->impact.halt;
  forEachMeeting(to, limit, [&](Part& part, ObjectId id) {
    const auto hit = castShape(motionOf(part, id, to), selection_.obstacleTo(part, id),
                               selection_.gapsAgainst(part, id), limit, at_once, &part.planes);
    if (hit) first = {{&part, id, hit->pair}, hit->impact};
  });
  if (!first) return {};

  first->at_once = limit < 0;
  if (std::none_of(near_.begin(), near_.end(),
                   [&](const ContactPoint& known) { return known.touch == first->touch; })) {
    if (near_.size() == kMaxNear) near_.erase(near_.begin());
    near_.push_back(measure(first->touch));
  }
  return first;
}

CastHit Mover::earliest(const CastHit& block, const Pose& to) {
  Part& part = *block.touch.part;
  const ObjectId id = block.touch.obstacle;
  const double stop = selection_.gapsAgainst(part, id).stop;
  double limit = 0.99 * block.impact.time;
  const auto hit = castShape(motionOf(part, id, to), selection_.obstacleTo(part, id), {1.01 * stop, stop},
                             limit, 0, &part.planes);
  return hit ? CastHit{{&part, id, hit->pair}, hit->impact, block.at_once} : block;
}

bool Mover::holds(const ContactId& touch, const Pose& to, double soon) const {
  const auto impact = impactOf(measure(touch), to, 1);
  return impact && impact->halt <= atOnce(to, soon);
}

double Mover::travel(Vec3 by, const std::optional<CastHit>& block) {
  const double share = !block ? 1 : block->at_once ? 0 : block->impact.halt;
  moveTo(shifted(pose_, by * share));
  return length(by) * share;
}

bool Mover::isFlushAfter(Vec3 by) {
  refreshNear();
  for (const ContactPoint& known : near_) {
    const Triangle moved = shifted(known.placed.mover, by);
    const double error = kFlushError * known.touch.part->gap;
    if (separationAlong(moved, known.placed.obstacle, known.apart.normal) < -error) return false;
  }
  const Pose to = shifted(pose_, by * std::max(0.0, 1 - 2 * kFlushShortfall * selection_.gap() / length(by)));
  double limit = 1;
  forEachMeeting(to, limit, [&](Part& part, ObjectId id) {
    const Gaps gaps = part.allowances.contains(id) ? selection_.gapsAgainst(part, id)
                                                   : Gaps{part.gap, kFlushError * part.gap};
    castShape(motionOf(part, id, to), selection_.obstacleTo(part, id), gaps, limit, 1, &part.planes);
  });
  return limit > 0;
}

Vec3 Mover::armOf(const CastHit& block) const {
  const Shape& shape = selection_.shapeAgainst(*block.touch.part, block.touch.obstacle);
  const Vec3 local =
      blend(shape.mesh.data().tree().triangle(block.touch.pair.mover), block.impact.closest.weights);
  return shifted(shape.grabbed, -selection_.grip().pivot) * local;
}

Vec3 Mover::travelOf(const CastHit& block, const Pose& to) const {
  return (to.linear - pose_.linear) * armOf(block) + (to.offset - pose_.offset);
}

std::vector<ContactId> Mover::touchesWith(Part& part, ObjectId obstacle, double gaps,
                                          std::size_t most) const {
  const MeshInstance body = selection_.bodyAgainst(part, obstacle, pose_);
  const double reach = gaps * selection_.gapsAgainst(part, obstacle).rest;
  std::vector<ContactId> touches;
  for (const TrianglePair pair : nearPairs(body, selection_.obstacleTo(part, obstacle), reach, most))
    touches.push_back({&part, obstacle, pair});
  return touches;
}

void Mover::feelAround() {
  const double limit = 0;
  forEachMeeting(pose_, limit, [&](Part& part, ObjectId id) {
    for (const ContactId& touch : touchesWith(part, id, kNearGaps, 2)) {
      if (near_.size() < kMaxNear) near_.push_back(measure(touch));
    }
  });
}

std::vector<Contact> Mover::contacts() {
  refreshNear();
  std::vector<Contact> found;
  for (const bool round : {false, true}) {  // of two at one point, the flat one has the truer normal
    for (const ContactPoint& known : near_) {
      const ClosestPoints& apart = known.apart;
      const double gap = gapOf(known.touch);
      if (apart.isRound() != round || apart.distance <= 0 || apart.distance > kNearGaps * gap) continue;
      const Vec3 point = blend(known.placed.mover, apart.weights) - apart.normal * apart.distance;
      const Contact contact{known.touch.obstacle, known.placed.origin + point, apart.normal};
      const auto repeats = [&](const Contact& other) {
        return other.object == contact.object && length(other.point - contact.point) < kSeamGaps * gap &&
               (round || dot(other.normal, contact.normal) > 0.99);
      };
      if (std::none_of(found.begin(), found.end(), repeats)) found.push_back(contact);
    }
  }
  return found;
}

}  // namespace jostle
