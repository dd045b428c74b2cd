// The survey of a start: which obstacles is a selection touching or sunk in, and which are its twins or its
// ground cover? This file chooses an allowance for each that needs one, and keeps it up to date as the
// selection moves.
#include "base/safepoint.h"
#include "contact/depenetration.h"
#include "contact/enclosure.h"
#include "contact/gap.h"
#include "contact/overlap.h"
#include "contact/way_out.h"
#include "drag/selection.h"
#include "geometry/inset.h"

namespace jostle {
namespace {

/// A way out that is longer than this share of the mover's size may mean that it is wedged, and not sunk.
constexpr double kLongWayOut = 0.25;

/// What encloses a mover, and is less than this many times its size, is a solid and not a room.
constexpr double kLeastRoom = 2;

/// An obstacle under this share of the mover's size is ground cover if the mover starts in it. The manual
/// promises it. To such an obstacle, a fraction of the mover's gap is an overlap.
constexpr double kCoverShare = 0.25;

/// The narrowest gap that a part keeps from a small thing beside it, as a share of its own.
constexpr double kLeastCloseGaps = 1e-3;

bool mayBeCover(const MeshInstance& mover, const MeshInstance& obstacle) {
  return obstacle.size() < kCoverShare * mover.size();
}

void insertSorted(std::vector<ObjectId>& ids, ObjectId id) {
  const auto place = std::lower_bound(ids.begin(), ids.end(), id);
  if (place == ids.end() || *place != id) ids.insert(place, id);
}

}  // namespace

/// Returns the obstacles whose boxes meet the part's, and tells the witness of them.
std::vector<ObjectId> Selection::neighbours(const Part& part, const Pose& pose) const {
  safepoint();
  std::vector<ObjectId> ids;
  world_.broadPhase().overlapping(reach(part, pose), [&](ObjectId id) {
    if (!ignores(id)) ids.push_back(id);
  });
  if (witness_) std::for_each(ids.begin(), ids.end(), std::cref(witness_));
  return ids;
}

void Selection::forgetStart() {
  has_twins_ = has_unshared_twins_ = false;
  for (Part& part : parts_) {
    part.allowances.clear();
    part.twins.clear();
    part.cover.clear();
  }
}

void Selection::forgetEdited() {
  const auto is_edited = [&](ObjectId id) { return !world_.contains(id) || world_.revision(id) > revision_; };
  for (Part& part : parts_) {
    std::erase_if(part.allowances, [&](const auto& entry) { return is_edited(entry.first); });
    std::erase_if(part.twins, is_edited);
    std::erase_if(part.cover, is_edited);
  }
  revision_ = world_.revision();
}

void Selection::survey(const Pose& pose) {
  forgetEdited();
  std::vector<Meeting> met;
  for (Part& part : parts_) {
    const MeshInstance mover = instanceOf(part.shape, pose);
    for (const ObjectId id : neighbours(part, pose)) {
      if (seniorOf(id) || part.passesThrough(id) || !world_.hasTriangles(id)) continue;
      const MeshInstance other = world_.instance(id);
      const double near = gapsAgainst(part, id).stop * (part.allowances.contains(id) ? kStartGaps : 1);
      if (isNear(moverAgainst(part, id, pose), other, near)) {
        met.emplace_back(&part, id);
        if (!areTwins(mover, other, part.gap)) continue;
        insertSorted(part.twins, id);
        has_twins_ = has_unshared_twins_ = true;
      } else if (!part.allowances.contains(id) && mayBeCover(mover, other) &&
                 encloses(mover, other, world_.up())) {
        met.emplace_back(&part, id);
      }
    }
  }
  if (has_unshared_twins_) shareTwins(pose);
  has_unshared_twins_ = false;
  std::erase_if(met, [](const Meeting& meeting) { return meeting.first->hasTwin(meeting.second); });
  surveyAfresh(met, pose);
}

void Selection::surveyAfresh(std::span<const Meeting> meetings, const Pose& pose) {
  const auto small_count = std::count_if(meetings.begin(), meetings.end(), [&](const Meeting& meeting) {
    return mayBeCover(instanceOf(meeting.first->shape, pose), world_.instance(meeting.second));
  });
  for (const auto& [part, id] : meetings) {
    part->allowances.erase(id);
    if (allowCover(*part, id, pose, small_count)) {
      insertSorted(part->cover, id);
    } else if (isNear(instanceOf(part->shape, pose), world_.instance(id), kStopGaps * part->gap)) {
      allowStart(*part, id, pose);
    }
  }
}

void Selection::allowTouches(const Pose& pose) {
  for (Part& part : parts_) {
    for (const ObjectId id : neighbours(part, pose)) {
      if (!seniorOf(id) && !part.hasTwin(id) && !part.allowances.contains(id) &&
          isNear(instanceOf(part.shape, pose), world_.instance(id), kStartGaps * part.gap))
        allowStart(part, id, pose);
    }
  }
}

/// Returns false unless the obstacle is ground cover that the part is in. The way out of that must leave it
/// outside the part, or the part would slide on until its own far wall was caught.
bool Selection::allowCover(Part& part, ObjectId obstacle, const Pose& pose, std::size_t count) {
  const MeshInstance mover = instanceOf(part.shape, pose);
  const MeshInstance other = world_.instance(obstacle);
  const Vec3 up = world_.up();
  if (seniors_ || !mayBeCover(mover, other)) return false;  // what is pushed is never lifted out by hand
  const double other_gap = gapOf(world_, other);
  std::optional<Vec3> way = depenetrate(mover, other, other_gap / 4, up, (kOverlapGaps + 0.25) * other_gap);
  if (way && !encloses(shifted(mover, *way), other, up)) return false;
  way = way ? std::nullopt : findWayOut(mover, other, part.gap, up, count);
  part.allowances.insert_or_assign(obstacle,
                                   way ? Allowance::sunk(*way, part.gap, other_gap) : Allowance::passing());
  return true;
}

void Selection::releaseParted(const Pose& pose) {
  for (Part& part : parts_) releaseCover(part, pose);
  releaseTwins(pose);
}

void Selection::releaseCover(Part& part, const Pose& pose) {
  std::vector<ObjectId> cover = part.cover;  // a safepoint that throws would leave it half erased
  std::erase_if(cover, [&](ObjectId id) {
    const MeshInstance mover = instanceOf(part.shape, pose);
    const MeshInstance other = world_.instance(id);
    if (part.passesThrough(id) && !isNear(mover, other, part.gap) && !encloses(mover, other, world_.up()))
      part.allowances.erase(id);
    // A part that may still go back as deep as it started must also be able to lift out again.
    return !part.allowances.contains(id) && !intersect(mover.bounds(), other.bounds());
  });
  part.cover = std::move(cover);
}

/// Chooses the kind of allowance, if any, for a part that starts touching an obstacle or sunk in it.
void Selection::allowStart(Part& part, ObjectId obstacle, const Pose& pose) {
  const MeshInstance mover = instanceOf(part.shape, pose);
  const MeshInstance other = world_.instance(obstacle);

  // What is near but does not cross, such as a spoon on a table, is kept at a narrower gap. At the usual one,
  // each triangle that came up to it would be stopped.
  if (!isNear(mover, other, kStartGaps * part.gap)) {
    part.allowances.insert_or_assign(obstacle, Allowance::close({}, part.gap));
    return;
  }
  const auto crosses = [&] { return isNear(mover, other, kTinyGaps * kTinyGaps * part.gap); };
  if (mayBeCover(mover, other) && !crosses()) {
    const double gap = std::max(gapOf(world_, other), kLeastCloseGaps * part.gap);
    const auto way = isNear(mover, other, kStartGaps * gap)
                         ? depenetrate(mover, other, gap, world_.up(), kShortWayGaps * gap)
                         : Vec3{};
    if (way) part.allowances.insert_or_assign(obstacle, Allowance::close(*way, gap));
    return;
  }

  // An allowance lets the part in by as much as its way out exceeds a gap, and a tenth of a gap more. Where
  // that would count as an overlap and nothing crosses yet, the part gets none, and simply comes no nearer.
  std::optional<Vec3> way = depenetrate(mover, other, part.gap, world_.up(), kReachGaps * part.gap);
  if (!way && isExactFit(mover, other, part.gap) && allowExactFit(part, obstacle, pose)) return;
  if ((!way || length(*way) > kShortWayGaps * part.gap) && !crosses()) return;

  // The part is really sunk, or else it is wedged and has to be collided as a smaller copy.
  if (!way) way = findWayOut(mover, other, part.gap, world_.up());
  const bool may_be_wedged = !way || length(*way) > kLongWayOut * mover.size();
  std::optional<Affine> shrinking = may_be_wedged ? findShrinking(mover, other, part.gap) : std::nullopt;
  // A duplicate that is a little out of place would be shut inside its original.
  if (shrinking && way && other.size() < kLeastRoom * mover.size() &&
      encloses(other, {mover.mesh, mover.matrix * *shrinking}, world_.up()))
    shrinking.reset();
  if (shrinking) {
    part.allowances.insert_or_assign(obstacle,
                                     Allowance::shrunken({part.shape.mesh, part.shape.grabbed * *shrinking}));
  } else {
    part.allowances.insert_or_assign(
        obstacle, Allowance::sunk(way.value_or(Vec3{}), way ? part.gap : 0, gapOf(world_, other)));
  }
}

bool Selection::allowFlush(Part& part, ObjectId obstacle, Vec3 lift, const Pose& pose) {
  if (seniorOf(obstacle) || part.allowances.contains(obstacle)) return false;
  const MeshInstance mover = instanceOf(part.shape, pose);
  const MeshInstance other = world_.instance(obstacle);
  // A cast that starts in contact is never blocked, so that would prove nothing.
  double limit = 1;
  if (isNear(mover, other, kTinyGaps * part.gap) ||
      castShape(sliding(mover, lift), other, gapsAgainst(part, obstacle), limit, 1))
    return false;
  part.allowances.emplace(obstacle, Allowance::sunk(lift, part.gap, gapOf(world_, other)));
  return true;
}

double Selection::beddedDepth(const Part& part, const Pose& pose) const {
  double depth = 0;
  for (const auto& [id, allowance] : part.allowances) {
    // The collided copy falls toward the part itself, and what it cannot fall is the depth.
    const double most = dot(allowance.offset(), world_.up());
    if (most <= depth) continue;
    double limit = 1;
    castShape(sliding(moverAgainst(part, id, pose), -allowance.offset()), obstacleTo(part, id),
              gapsAgainst(part, id), limit);
    depth = std::max(depth, most * (1 - std::max(limit, 0.0)));
  }
  return depth;
}

bool Selection::allowExactFit(Part& part, ObjectId obstacle, const Pose& pose) {
  if (seniorOf(obstacle)) return false;
  const Affine& grabbed = part.shape.grabbed;
  for (int side = 0; side < 2; ++side) {  // the second is for meshes that are inside out
    std::optional<CollisionShape>& shape = part.insets[side];
    const double depth = kGapPerSize * part.grab_size * (side == 0 ? 1 : -1);
    if (depth == 0) return false;
    if (!shape) shape = {inset(part.shape.mesh.data(), grabbed.linear, depth), {{}, grabbed.translation}};
    if (isNear(instanceOf(*shape, pose), world_.instance(obstacle), kStartGaps * part.gap)) continue;
    part.allowances.insert_or_assign(obstacle, Allowance::exactFit(*shape));
    return true;
  }
  return false;
}

Allowance::Situation Selection::situationOf(const Part& part, ObjectId obstacle, Vec3 normal,
                                            const Pose& pose) const {
  return {instanceOf(part.shape, pose), instanceOf(shapeAgainst(part, obstacle), pose),
          world_.instance(obstacle), part.gap, normal};
}

bool Selection::ease(const ContactId& contact, Vec3 normal, const Pose& pose) {
  Part& part = partIn(contact);
  const ObjectId id = contact.obstacle;
  if (sink_ == 0 && !part.allowances.contains(id)) return false;
  Allowance& allowance = part.allowances.try_emplace(id, Allowance::bedded()).first->second;
  return allowance.ease(situationOf(part, id, normal, pose), gapsAgainst(part, id), world_.up(), sink_);
}

bool Selection::setAside(const ContactId& contact, Vec3 normal, const Pose& pose) {
  Part& part = partIn(contact);
  const auto found = part.allowances.find(contact.obstacle);
  return found != part.allowances.end() &&
         found->second.setAside(situationOf(part, contact.obstacle, normal, pose));
}

}  // namespace jostle
