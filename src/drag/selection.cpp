#include "drag/selection.h"

#include <numeric>
#include <set>

#include "base/tolerances.h"
#include "contact/depenetration.h"
#include "geometry/inset.h"

namespace jostle {
namespace {

/// Opposite contacts with one obstacle could otherwise ease its allowance to and fro without end.
constexpr int kEasesPerEvent = 6;

/// A way out longer than this share of the mover's size may mean that it is wedged, not sunk.
constexpr double kLongWayOut = 0.25;

/// To an obstacle under this share of the mover's size, a fraction of the mover's gap is an overlap.
constexpr double kSpeck = 0.25;

/// The object's own axes at unit length; any that were flattened away are made up.
Mat3 ownAxes(const Mat3& linear) {
  Mat3 axes{{normalized(linear.column[0]), normalized(linear.column[1]), normalized(linear.column[2])}};
  if (std::abs(determinant(axes)) > 1e-6) return axes;
  auto& c = axes.column;
  for (int k = 0; k < 3; ++k) {
    if (const Vec3 normal = cross(c[(k + 1) % 3], c[(k + 2) % 3]); length(normal) > 1e-6) {
      c[k] = normalized(normal);
      return axes;
    }
  }
  for (int k = 0; k < 3; ++k) {
    if (c[k] == Vec3{}) continue;
    c[(k + 1) % 3] = perpendicular(c[k]);
    c[(k + 2) % 3] = cross(c[k], c[(k + 1) % 3]);
    return axes;
  }
  return {};
}

const Allowance* find(const Part& part, ObjectId obstacle) {
  const auto found = part.allowances.find(obstacle);
  return found == part.allowances.end() ? nullptr : &found->second;
}

}  // namespace

Selection::Selection(const World& world, std::span<const ObjectId> ids, const GrabOptions& options,
                     std::optional<Vec3> pivot)
    : world_(world), ignored_(options.ignore), sink_(options.sink) {
  ignored_.insert(ignored_.end(), ids.begin(), ids.end());
  std::sort(ignored_.begin(), ignored_.end());
  Aabb box;
  for (const ObjectId id : ids) {
    if (!world.hasTriangles(id)) continue;
    const MeshInstance body = world.instance(id);
    parts_.push_back({id, {world.mesh(id), body.matrix}, body.size(), 0});
    box = merged(box, body.bounds());
  }
  if (box.empty()) {
    for (const ObjectId id : ids) box.include(world.instance(id).matrix.translation);
  }
  grip_ = {pivot.value_or(box.centre()), ownAxes(world.instance(ids[0]).matrix.linear)};
  grab_box_ = {box.low - grip_.pivot, box.high - grip_.pivot};
  fitGaps({});
}

double Selection::radius(const Pose& pose) const {
  return std::max(gap_, length(pose.linear * grab_box_.centre()) + sizeUnder(grab_box_, pose.linear) / 2);
}

const Part* Selection::partOf(ObjectId id) const {
  const auto found =
      std::find_if(parts_.begin(), parts_.end(), [&](const Part& part) { return part.id == id; });
  return found == parts_.end() ? nullptr : &*found;
}

bool Selection::meets(const Part& part, ObjectId id) const {
  if (std::binary_search(ignored_.begin(), ignored_.end(), id) || part.hasTwin(id)) return false;
  if (const auto senior = seniorOf(id); senior && senior->part->hasTwin(part.id)) return false;
  if (witness_) witness_(id);
  return true;
}

MeshInstance Selection::bodyOf(const Shape& shape, const Pose& pose) const {
  return {&shape.mesh.data(), grip_.carry(shape.grabbed, pose)};
}

const Shape& Selection::shapeAgainst(const Part& part, ObjectId obstacle) const {
  const Allowance* allowance = find(part, obstacle);
  return allowance != nullptr && allowance->shape ? *allowance->shape : part.shape;
}

MeshInstance Selection::bodyAgainst(const Part& part, ObjectId obstacle, const Pose& pose) const {
  const Allowance* allowance = find(part, obstacle);
  const MeshInstance body = bodyOf(shapeAgainst(part, obstacle), pose);
  return allowance != nullptr ? shifted(body, allowance->offset) : body;
}

MeshInstance Selection::obstacleTo(const Part& part, ObjectId obstacle) const {
  const auto senior = seniorOf(obstacle);
  return senior ? senior->selection->bodyAgainst(*senior->part, part.id, *senior->pose)
                : world_.instance(obstacle);
}

double Selection::reachAgainst(ObjectId id) const {
  double reach = 0;
  for (const Part& part : parts_) {
    const Allowance* allowance = find(part, id);
    reach = std::max(
        reach, 4 * part.gap + sink_ + (allowance != nullptr ? length(allowance->full) + allowance->gap : 0));
  }
  return reach;
}

Gaps Selection::gapsAgainst(const Part& part, ObjectId obstacle) const {
  if (const auto senior = seniorOf(obstacle)) return senior->selection->gapsAgainst(*senior->part, part.id);
  const Allowance* allowance = find(part, obstacle);
  const double gap = std::max(part.gap, allowance != nullptr ? allowance->gap : 0);
  return {gap, gap * (allowance != nullptr && allowance->started_in ? kSunkStopGaps : kStopGaps)};
}

Aabb Selection::reach(const Part& part, const Pose& pose) const {
  const Aabb own = grown(bodyOf(part.shape, pose).bounds(), 4 * part.gap + senior_reach_);
  Aabb all = own;
  for (const auto& [id, allowance] : part.allowances) {
    all = merged(all, grown({own.low + allowance.offset, own.high + allowance.offset}, allowance.gap));
  }
  return all;
}

void Selection::fitGaps(const Pose& pose) {
  gap_ = parts_.empty() ? 1 : kInfinity;
  rounding_ = 0;
  for (Part& part : parts_) {
    const MeshInstance body = bodyOf(part.shape, pose);
    // A gap that grew with every step would leave each resting contact too near, so it lags.
    const double size = std::min(body.size(), std::max(part.grab_size, body.size() / 8));
    const double distance = largest(max(abs(body.centre()), abs(body.matrix.translation)));
    rounding_ = std::max(rounding_, world_.rounding() * distance);
    part.gap =
        std::max({kGapPerSize * size, std::max(kGapPerDistance, 3 * world_.rounding()) * distance, 1e-20});
    gap_ = std::min(gap_, part.gap);
  }
}

void Selection::beginEvent(const Pose& pose) {
  if (world_.rounding() > 0) fitGaps(pose);
  for (Part& part : parts_) {
    for (auto& [id, allowance] : part.allowances) allowance.eases_left = kEasesPerEvent;
  }
}

std::vector<ObjectId> Selection::neighbours(const Part& part, const Pose& pose) const {
  std::vector<ObjectId> ids;
  world_.broadPhase().overlapping(reach(part, pose), [&](ObjectId id) {
    if (!std::binary_search(ignored_.begin(), ignored_.end(), id)) ids.push_back(id);
  });
  if (witness_) std::for_each(ids.begin(), ids.end(), std::cref(witness_));
  return ids;
}

void Selection::survey(const Pose& pose) {
  has_twins_ = false;
  std::vector<std::pair<Part*, ObjectId>> touching;
  for (Part& part : parts_) {
    part.allowances.clear();
    part.twins.clear();
    const MeshInstance body = bodyOf(part.shape, pose);
    for (const ObjectId id : neighbours(part, pose)) {
      if (seniorOf(id) || !isNear(body, world_.instance(id), kStartGaps * part.gap)) continue;
      touching.emplace_back(&part, id);
      if (areTwins(body, world_.instance(id), part.gap)) part.twins.push_back(id);
    }
    has_twins_ = has_twins_ || !part.twins.empty();
  }
  if (has_twins_) shareTwins(pose);
  for (const auto& [part, id] : touching) {
    if (!part->hasTwin(id)) allowStart(*part, id, pose);
  }
}

/// A duplicated stack would be caught in the original if each plate passed through only its own twin. So
/// duplicated parts that lie on or in each other share their twins. Any other part collides with them all.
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

void Selection::allowStart(Part& part, ObjectId obstacle, const Pose& pose) {
  const MeshInstance body = bodyOf(part.shape, pose);
  const MeshInstance other = world_.instance(obstacle);
  std::optional<Vec3> way = depenetrate(body, other, part.gap, world_.up(), 4 * part.gap);
  // An allowance lets it in by what the way out exceeds a gap, and a tenth of one. Where that would count as
  // an overlap and nothing crosses yet, it gets none, and just comes no nearer.
  const auto crosses = [&] { return isNear(body, other, kTinyGaps * kTinyGaps * part.gap); };
  if (other.size() < kSpeck * body.size() && !crosses()) return;
  if (!way && isExactFit(body, other, part.gap) && allowExactFit(part, obstacle, pose)) return;
  if ((!way || length(*way) > kShortWayGaps * part.gap) && !crosses()) return;
  if (!way) way = depenetrate(body, other, part.gap, world_.up(), kInfinity);

  Allowance allowance;
  allowance.started_in = true;
  const auto shrinking =
      !way || length(*way) > kLongWayOut * body.size() ? findShrinking(body, other, part.gap) : std::nullopt;
  if (shrinking) {
    allowance.shape = {part.shape.mesh, part.shape.grabbed * *shrinking};
  } else if (way) {
    allowance.offset = allowance.full = *way;
    allowance.gap = part.gap;
  }
  part.allowances[obstacle] = allowance;
}

bool Selection::allowExactFit(Part& part, ObjectId obstacle, const Pose& pose) {
  if (seniorOf(obstacle)) return false;
  const Affine& grabbed = part.shape.grabbed;
  for (int side = 0; side < 2; ++side) {  // the second is for meshes that are inside out
    std::optional<Shape>& shape = part.insets[side];
    const double depth = kGapPerSize * part.grab_size * (side == 0 ? 1 : -1);
    if (depth == 0) return false;
    if (!shape) shape = {inset(part.shape.mesh, grabbed.linear, depth), {{}, grabbed.translation}};
    if (isNear(bodyOf(*shape, pose), world_.instance(obstacle), kStartGaps * part.gap)) continue;
    part.allowances[obstacle] = {shape, {}, {}, true, 0};
    return true;
  }
  return false;
}

void Selection::releaseTwins(const Pose& pose) {
  if (!has_twins_) return;
  std::set<std::size_t> caught;
  for (const Part& part : parts_) {
    if (part.twins.empty() || caught.contains(part.cluster)) continue;
    const std::vector<ObjectId> ids = neighbours(part, pose);
    const auto holds = [&](ObjectId id) {
      return part.hasTwin(id) && isNear(bodyOf(part.shape, pose), world_.instance(id), part.gap);
    };
    if (std::any_of(ids.begin(), ids.end(), holds)) caught.insert(part.cluster);
  }
  for (Part& part : parts_) {
    if (!caught.contains(part.cluster)) part.twins.clear();
  }
  has_twins_ = !caught.empty();
}

bool Selection::setAside(Part& part, ObjectId obstacle, Vec3 normal, const Pose& pose) {
  const auto found = part.allowances.find(obstacle);
  if (found == part.allowances.end()) return false;
  Allowance& allowance = found->second;
  const Vec3 before = allowance.offset;
  const bool shrunken = allowance.shape && allowance.shape->mesh == part.shape.mesh;
  if (!shrunken && length(before) < 2 * part.gap) return false;
  if (hasComeOut(bodyOf(part.shape, pose), world_.instance(obstacle), before, part.gap)) {
    allowance = {{}, {}, allowance.full, allowance.started_in, 0, 0};
    return true;
  }
  if (dot(normal, before) > -2 * part.gap) return false;
  allowance.offset =
      slideBack(bodyOf(shapeAgainst(part, obstacle), pose), world_.instance(obstacle), before, part.gap);
  allowance.eases_left = 0;
  return length(allowance.offset - before) > part.gap;
}

bool Selection::ease(Part& part, ObjectId obstacle, Vec3 normal, const Pose& pose) {
  if (sink_ == 0 && find(part, obstacle) == nullptr) return false;
  Allowance& allowance =
      part.allowances.try_emplace(obstacle, Allowance{{}, {}, {}, false, kEasesPerEvent}).first->second;
  const Vec3 up = world_.up();
  const Vec3 full =
      sink_ > 0 ? allowance.full + up * std::max(0.0, sink_ - dot(allowance.full, up)) : allowance.full;
  const Vec3 travel = (dot(normal, full) > -0.1 * length(full) ? full : Vec3{}) - allowance.offset;
  if (length(travel) < 2 * part.gap || allowance.eases_left == 0) return false;
  --allowance.eases_left;
  double limit = 1;
  castShape(sliding(bodyAgainst(part, obstacle, pose), travel), world_.instance(obstacle),
            gapsAgainst(part, obstacle), limit);
  if (limit * length(travel) < part.gap) return false;
  allowance.offset += travel * limit;
  return true;
}

}  // namespace jostle
