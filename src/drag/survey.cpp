// The survey of a start: which obstacles is a selection touching or sunk in, and which are its twins? This
// file chooses an allowance for each of the first kind, and keeps both kinds up to date as the selection
// moves.
#include <numeric>
#include <set>

#include "contact/depenetration.h"
#include "contact/overlap.h"
#include "drag/selection.h"
#include "geometry/inset.h"

namespace jostle {
namespace {

/// A way out that is longer than this share of the mover's size may mean that it is wedged, and not sunk.
constexpr double kLongWayOut = 0.25;

/// To an obstacle under this share of the mover's size, a fraction of the mover's gap is an overlap.
constexpr double kSpeck = 0.25;

}  // namespace

/// Returns the obstacles whose boxes meet the part's, and tells the witness of them.
std::vector<ObjectId> Selection::neighbours(const Part& part, const Pose& pose) const {
  std::vector<ObjectId> ids;
  world_.broadPhase().overlapping(reach(part, pose), [&](ObjectId id) {
    if (!ignores(id)) ids.push_back(id);
  });
  if (witness_) std::for_each(ids.begin(), ids.end(), std::cref(witness_));
  return ids;
}

void Selection::forgetStart() {
  has_twins_ = false;
  for (Part& part : parts_) {
    part.allowances.clear();
    part.twins.clear();
  }
}

void Selection::survey(const Pose& pose) {
  forgetStart();
  std::vector<std::pair<Part*, ObjectId>> touching;
  for (Part& part : parts_) {
    const MeshInstance mover = instanceOf(part.shape, pose);
    for (const ObjectId id : neighbours(part, pose)) {
      if (seniorOf(id) || !isNear(mover, world_.instance(id), kStartGaps * part.gap)) continue;
      touching.emplace_back(&part, id);
      if (areTwins(mover, world_.instance(id), part.gap)) part.twins.push_back(id);
    }
    has_twins_ = has_twins_ || !part.twins.empty();
  }
  if (has_twins_) shareTwins(pose);
  for (const auto& [part, id] : touching) {
    if (!part->hasTwin(id)) allowStart(*part, id, pose);
  }
}

/// A duplicated stack would be caught in the original if each plate passed through only its own twin. So
/// duplicated parts that lie on or in each other form a cluster, by union-find, and share their twins.
void Selection::shareTwins(const Pose& pose) {
  std::vector<std::size_t> leader(parts_.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto clusterOf = [&](std::size_t k) {
    while (leader[k] != k) k = leader[k] = leader[leader[k]];
    return k;
  };
  std::map<ObjectId, std::size_t> copy_of;
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    for (const ObjectId twin : parts_[k].twins) copy_of.emplace(twin, k);
  }
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    if (parts_[k].twins.empty()) continue;
    for (const ObjectId id : neighbours(parts_[k], pose)) {
      if (const auto copy = copy_of.find(id); copy != copy_of.end())
        leader[clusterOf(k)] = clusterOf(copy->second);
    }
  }
  std::vector<std::vector<ObjectId>> shared(parts_.size());
  for (const auto& [twin, k] : copy_of) shared[clusterOf(k)].push_back(twin);
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    parts_[k].cluster = clusterOf(k);
    parts_[k].twins = shared[parts_[k].cluster];
  }
}

void Selection::releaseTwins(const Pose& pose) {
  if (!has_twins_) return;
  std::set<std::size_t> caught;  // the clusters of which some part is still in a twin
  for (const Part& part : parts_) {
    if (part.twins.empty() || caught.contains(part.cluster)) continue;
    const std::vector<ObjectId> ids = neighbours(part, pose);
    const auto holds = [&](ObjectId id) {
      return part.hasTwin(id) && isNear(instanceOf(part.shape, pose), world_.instance(id), part.gap);
    };
    if (std::any_of(ids.begin(), ids.end(), holds)) caught.insert(part.cluster);
  }
  for (Part& part : parts_) {
    if (!caught.contains(part.cluster)) part.twins.clear();
  }
  has_twins_ = !caught.empty();
}

/// Chooses the kind of allowance, if any, for a part that starts touching an obstacle or sunk in it.
void Selection::allowStart(Part& part, ObjectId obstacle, const Pose& pose) {
  const MeshInstance mover = instanceOf(part.shape, pose);
  const MeshInstance other = world_.instance(obstacle);
  std::optional<Vec3> way = depenetrate(mover, other, part.gap, world_.up(), kReachGaps * part.gap);

  // An allowance lets the part in by as much as its way out exceeds a gap, and a tenth of a gap more. Where
  // that would count as an overlap and nothing crosses yet, the part gets none, and simply comes no nearer.
  const auto crosses = [&] { return isNear(mover, other, kTinyGaps * kTinyGaps * part.gap); };
  if (other.size() < kSpeck * mover.size() && !crosses()) return;
  if (!way && isExactFit(mover, other, part.gap) && allowExactFit(part, obstacle, pose)) return;
  if ((!way || length(*way) > kShortWayGaps * part.gap) && !crosses()) return;

  // The part is really sunk, or else it is wedged and has to be collided as a smaller copy.
  if (!way) way = depenetrate(mover, other, part.gap, world_.up(), kInfinity);
  const bool may_be_wedged = !way || length(*way) > kLongWayOut * mover.size();
  if (const auto shrinking = may_be_wedged ? findShrinking(mover, other, part.gap) : std::nullopt) {
    part.allowances.insert_or_assign(obstacle,
                                     Allowance::shrunken({part.shape.mesh, part.shape.grabbed * *shrinking}));
  } else {
    part.allowances.insert_or_assign(obstacle, Allowance::sunk(way.value_or(Vec3{}), way ? part.gap : 0));
  }
}

bool Selection::allowExactFit(Part& part, ObjectId obstacle, const Pose& pose) {
  if (seniorOf(obstacle)) return false;
  const Affine& grabbed = part.shape.grabbed;
  for (int side = 0; side < 2; ++side) {  // the second is for meshes that are inside out
    std::optional<CollisionShape>& shape = part.insets[side];
    const double depth = kGapPerSize * part.grab_size * (side == 0 ? 1 : -1);
    if (depth == 0) return false;
    if (!shape) shape = {inset(part.shape.mesh, grabbed.linear, depth), {{}, grabbed.translation}};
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
