#include "drag/selection.h"

#include "base/safepoint.h"
#include "contact/gap.h"

namespace jostle {
namespace {

/// A gap that grew with every step would leave each resting contact too near. So a growing part keeps the gap
/// that it had at the grab until it is this many times as large.
constexpr double kGapLag = 8;

/// Unit axes that span less than this area or volume have been flattened.
constexpr double kFlatAxes = 1e-6;

}  // namespace

Mat3 ownAxes(const Mat3& linear) {
  Mat3 axes{{normalized(linear.column[0]), normalized(linear.column[1]), normalized(linear.column[2])}};
  if (std::abs(determinant(axes)) > kFlatAxes) return axes;
  auto& c = axes.column;
  for (int k = 0; k < 3; ++k) {
    if (const Vec3 normal = cross(c[(k + 1) % 3], c[(k + 2) % 3]); length(normal) > kFlatAxes) {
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

Selection::Selection(const World& world, std::span<const ObjectId> ids, const GrabOptions& options,
                     std::optional<Vec3> pivot, std::size_t own_count)
    : world_(world), ignored_(options.ignore), sink_(options.sink) {
  JOSTLE_ASSERT(!ids.empty());
  ignored_.insert(ignored_.end(), ids.begin(), ids.end());
  std::sort(ignored_.begin(), ignored_.end());
  Aabb box;
  parts_.reserve(ids.size());
  for (std::size_t k = 0; k < ids.size(); ++k) {
    safepoint();
    const ObjectId id = ids[k];
    if (!world.hasTriangles(id)) continue;
    const MeshInstance instance = world.instance(id);
    parts_.push_back({id, {world.mesh(id), instance.matrix}, instance.size(), 0, k >= own_count});
    box = merged(box, instance.bounds());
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

bool Selection::collidesWith(const Part& part, ObjectId id) const {
  if (ignores(id) || part.passesThrough(id)) return false;
  if (const auto senior = seniorOf(id); senior && senior->part->passesThrough(part.id)) return false;
  if (witness_) witness_(id);
  return true;
}

std::optional<WorldHit> Selection::castRay(const Ray& ray) const {
  const std::optional<WorldHit> hit = jostle::castRay(world_, ray, ignored_);
  if (hit && witness_) witness_(hit->object);
  return hit;
}

const CollisionShape& Selection::shapeAgainst(const Part& part, ObjectId obstacle) {
  const Allowance* allowance = part.allowanceAgainst(obstacle);
  return allowance != nullptr && allowance->shape() ? *allowance->shape() : part.shape;
}

MeshInstance Selection::moverAgainst(const Part& part, ObjectId obstacle, const Pose& pose) const {
  const Allowance* allowance = part.allowanceAgainst(obstacle);
  const MeshInstance instance = instanceOf(shapeAgainst(part, obstacle), pose);
  return allowance != nullptr ? shifted(instance, allowance->offset()) : instance;
}

MeshInstance Selection::obstacleTo(const Part& part, ObjectId obstacle) const {
  const auto senior = seniorOf(obstacle);
  return senior ? senior->selection->moverAgainst(*senior->part, part.id, *senior->pose)
                : world_.instance(obstacle);
}

double Selection::reachAgainst(ObjectId id) const {
  double reach = 0;
  for (const Part& part : parts_) {
    const Allowance* allowance = part.allowanceAgainst(id);
    reach = std::max(reach, kReachGaps * part.gap + sink_ + (allowance != nullptr ? allowance->reach() : 0));
  }
  return reach;
}

Gaps Selection::gapsAgainst(const Part& part, ObjectId obstacle) const {
  if (const auto senior = seniorOf(obstacle)) return senior->selection->gapsAgainst(*senior->part, part.id);
  const Allowance* allowance = part.allowanceAgainst(obstacle);
  return allowance != nullptr ? allowance->gaps(part.gap) : Gaps{part.gap, part.gap * kStopGaps};
}

Aabb Selection::reach(const Part& part, const Pose& pose) const {
  const Aabb own = grown(instanceOf(part.shape, pose).bounds(), kReachGaps * part.gap + senior_reach_);
  Aabb all = own;
  for (const auto& [id, allowance] : part.allowances) {
    const Vec3 offset = allowance.offset();
    all = merged(all, grown({own.low + offset, own.high + offset}, allowance.leastGap()));
  }
  return all;
}

void Selection::fitGaps(const Pose& pose) {
  gap_ = parts_.empty() ? 1 : kInfinity;
  widest_gap_ = parts_.empty() ? 1 : 0;
  rounding_ = 0;
  for (Part& part : parts_) {
    const MeshInstance instance = instanceOf(part.shape, pose);
    const double size = std::min(instance.size(), std::max(part.grab_size, instance.size() / kGapLag));
    part.gap = gapOf(world_, instance, size);
    gap_ = std::min(gap_, part.gap);
    widest_gap_ = std::max(widest_gap_, part.gap);
    rounding_ = std::max(rounding_, world_.rounding() * distanceFromOrigin(instance));
  }
}

void Selection::beginEvent(const Pose& pose) {
  if (world_.rounding() > 0) fitGaps(pose);  // the gap then depends on where the selection is
  for (Part& part : parts_) {
    for (auto& [id, allowance] : part.allowances) allowance.beginEvent();
  }
}

}  // namespace jostle
