// The selection is put on the point. If it crosses anything there, runners race outward until one comes clear
// in open space, as in depenetration. From there the selection slides back toward the point like any drag, so
// it ends a gap from what holds it, and on the near side.
#include "drag/seater.h"

#include <utility>

#include "contact/enclosure.h"
#include "drag/constrained_move.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// A seat is sought within this many times the selection's size of the point.
constexpr double kSeatReach = 1.5;

/// A runner's stride is at least this share of its distance so far, and this share of the size.
constexpr double kSeatStride = 0.5;
constexpr double kFirstSeatStride = 0.04;

/// The search ends when this many runners have slid back. One slide takes at most this many casts.
constexpr int kSeatFinishers = 2;
constexpr std::uint32_t kSeatSlideSteps = 400;

/// Runners that fan out along the surface also rise from it by this slope, so as to clear rough ground.
constexpr double kFanRise = 0.3;
constexpr double kSameSeatRunner = 0.95;

/// Returns the middle of the instances' box, along the first one's own axes.
Vec3 middleOf(std::span<const MeshInstance> instances) {
  if (instances.size() == 1) return instances[0].centre();
  const Mat3 axes = ownAxes(instances[0].matrix.linear);
  const Vec3 origin = instances[0].centre();
  Aabb box;
  for (const MeshInstance& instance : instances)
    box = merged(box, transformed(instance.mesh->bounds,
                                  Affine{inverse(axes), {}} * shifted(instance.matrix, -origin)));
  return origin + axes * box.centre();
}

}  // namespace

Vec3 baseOf(std::span<const MeshInstance> instances, Vec3 up) {
  const Vec3 middle = middleOf(instances);
  double height = kInfinity;
  for (const MeshInstance& instance : instances)
    height = std::min(height, shifted(instance, -middle).lowest(up, 0));
  return middle + up * height;
}

Quat standingOn(Vec3 normal, Vec3 up, double spin) {
  const Vec3 axis = cross(up, normal);
  const double angle = std::atan2(length(axis), dot(up, normal));
  const Quat spun = fromTurn(up * spin);
  if (length(axis) > 1e-9) return fromTurn(normalized(axis) * angle) * spun;
  return dot(up, normal) > 0 ? spun : fromTurn(perpendicular(up) * kPi) * spun;
}

Seater::Seater(Selection selection) : selection_(std::move(selection)), mover_(selection_) {
  selection_.forgetStart();
}

Pose Seater::poseAt(const SeatRequest& request) {
  Pose pose;
  pose.scale = request.scale;
  if (base_scale_ != request.scale) {
    // Measuring from the pivot keeps a far origin's rounding out of the base.
    const Affine scaling{grip().completed(pose).linear, {}};
    std::vector<MeshInstance> own;
    for (const Part& part : selection_.parts()) {
      if (part.is_load && !own.empty()) break;
      own.push_back({&part.shape.mesh.data(), scaling * shifted(part.shape.grabbed, -grip().pivot)});
    }
    base_arm_ = own.empty() ? Vec3{} : baseOf(own, selection_.world().up());
    centre_arm_ = own.empty() ? Vec3{} : middleOf(own);
    base_scale_ = request.scale;
  }
  pose.turn = request.turn;
  pose.offset = (request.point - grip().pivot) - request.turn * base_arm_;
  return grip().completed(pose);
}

std::optional<Seat> Seater::seat(const SeatRequest& request) {
  request_ = request;
  target_ = poseAt(request);
  size_ = selection_.size(target_);
  last_crossing_ = {0, -1, {}};
  mover_.moveTo(target_);
  selection_.fitGaps(target_);
  if (!findNearest()) return {};

  mover_.feelAround();
  if (request.must_touch && mover_.contacts().empty()) comeToTouch();
  Seat seat{mover_.pose(), false, mover_.contacts()};
  const Vec3 missing = target_.offset - seat.pose.offset;
  seat.is_on_point = length(missing) < kTouchGaps * selection_.widestGap();
  if (mover_.mayShowAfter(missing)) seat.pose.offset = target_.offset;
  return seat;
}

/// Leaves the mover at the nearest clear pose that the runners lead to. Returns false if they find none.
bool Seater::findNearest() {
  const Vec3 start = request_.normal * selection_.widestGap();
  std::vector<Runner> runners{{request_.normal}};
  bool has_fanned_out = false;
  std::optional<Mover::Saved> best;
  double least = kSeatReach * size_;
  for (int finished = 0; finished < kSeatFinishers && !runners.empty();) {
    const auto runner =
        std::min_element(runners.begin(), runners.end(),
                         [](const Runner& a, const Runner& b) { return a.distance < b.distance; });
    if (runner->distance >= least) break;

    // A runner that is held strides on. The first thing to hold one shows where the others should go.
    const Vec3 shift = start + runner->direction * runner->distance;
    if (const std::optional<PlacedPair> crossing = crossingAt(shift)) {
      const auto stride = [&](Runner& one) {
        const double exit =
            exitDistance(crossing->mover, crossing->obstacle, one.direction, selection_.widestGap());
        one.distance += std::max({exit, kSeatStride * one.distance, kFirstSeatStride * size_});
      };
      if (std::exchange(has_fanned_out, true)) {
        stride(*runner);
      } else {
        runners = chooseRunners(*crossing);
        std::for_each(runners.begin(), runners.end(), stride);
      }
      continue;
    }

    // One that has swallowed something, or is behind something, strides on too.
    if (!isOpenSpace(shift)) {
      runner->distance += std::max(kSeatStride * runner->distance, kFirstSeatStride * size_);
      continue;
    }

    // One that is clear slides back. That must not take it round the edge of the surface.
    runners.erase(runner);
    ++finished;
    mover_.forgetContacts();
    mover_.moveTo(shifted(target_, shift));
    slideToTarget();
    const Vec3 end = mover_.pose().offset - target_.offset;
    const bool is_behind =
        dot(end, request_.normal) < -kStartGaps * selection_.gap() && !isInSight(request_.point + end);
    if (is_behind || (best && length(end) >= least)) continue;
    best = mover_.save();
    least = length(end);
  }
  if (best) mover_.restore(*best);
  return best.has_value();
}

std::vector<Seater::Runner> Seater::chooseRunners(const PlacedPair& crossing) const {
  const Vec3 normal = request_.normal;
  std::vector<Runner> runners;
  const auto offer = [&](Vec3 way) {
    const Vec3 direction = normalized(way);
    const auto same = [&](const Runner& other) { return dot(other.direction, direction) > kSameSeatRunner; };
    if (length(way) > 1e-6 && dot(direction, normal) > -1e-6 &&
        std::none_of(runners.begin(), runners.end(), same))
      runners.push_back({direction});
  };
  offer(normal);
  offer(selection_.world().up());
  const Vec3 wall = across(normalized(areaNormal(crossing.obstacle)), normal);
  const Vec3 open = across(request_.open_side, normal);
  for (const Vec3 way : {open, wall, -wall}) offer(way);

  // The fan leads out of corners.
  const Vec3 first = length(wall) > kFanRise ? normalized(wall) : perpendicular(normal);
  const Vec3 second = cross(normal, first);
  for (const Vec3 way : {first + second, first - second, second - first, -first - second, second, -second})
    offer(normalized(way) + normal * kFanRise);
  return runners;
}

/// Returns a pair of triangles that keeps the selection from being clear at this shift, if there is one.
std::optional<PlacedPair> Seater::crossingAt(Vec3 shift) {
  const Pose pose = shifted(target_, shift);
  const World& world = selection_.world();
  std::optional<PlacedPair> found;
  double limit = 0;
  const auto test = [&](std::size_t index, ObjectId id) {
    const Part& part = selection_.parts()[index];
    const MeshInstance mover = selection_.moverAgainst(part, id, pose);
    if (!world.hasBounds(id) || !intersect(selection_.reach(part, pose), world.instance(id).bounds()) ||
        !selection_.collidesWith(part, id))
      return;
    const std::vector<TrianglePair> pairs = nearPairs(mover, world.instance(id), kClearGaps * part.gap, 1);
    if (pairs.empty()) return;
    found.emplace(mover, world.instance(id), pairs[0]);
    last_crossing_ = {index, id, {}};
    limit = -1;
  };
  const ContactId first = last_crossing_;
  if (first.obstacle >= 0) test(first.part, first.obstacle);
  for (std::size_t k = 0; k < selection_.parts().size() && !found; ++k) {
    world.broadPhase().cast(selection_.reach(selection_.parts()[k], pose), {}, limit, [&](ObjectId id) {
      if (k != first.part || id != first.obstacle) test(k, id);
    });
  }
  return found;
}

/// Returns true if a selection that crosses nothing at this shift is also in sight, is in no solid, and has
/// nothing in its own.
bool Seater::isOpenSpace(Vec3 shift) {
  const Vec3 base = request_.point + shift;
  if (!isInSight(base) && !isInSight(base + request_.turn * (centre_arm_ - base_arm_))) return false;
  const Pose pose = shifted(target_, shift);
  const World& world = selection_.world();
  double limit = 0;
  for (const Part& part : selection_.parts()) {
    world.broadPhase().cast(selection_.reach(part, pose), {}, limit, [&](ObjectId id) {
      if (!selection_.collidesWith(part, id) || !world.hasTriangles(id)) return;
      const MeshInstance mover = selection_.moverAgainst(part, id, pose);
      const MeshInstance other = world.instance(id);
      // What also encloses the anchor is a room.
      const bool is_buried = request_.anchor ? encloses(other, mover, world.up()) &&
                                                   !encloses(other, *request_.anchor, world.up())
                                             : isInside(mover, other);
      if (is_buried || encloses(mover, other, request_.turn * world.up())) limit = -1;
    });
  }
  return limit == 0;
}

bool Seater::isInSight(Vec3 point) const {
  if (!request_.anchor || length(point - *request_.anchor) < kTinyGaps * selection_.gap()) return true;
  return !selection_.castRay({*request_.anchor, point - *request_.anchor, 1});
}

void Seater::slideToTarget() {
  Budget budget;
  budget.limit(0, kSeatSlideSteps);
  // A slide that runs out of steps is abandoned where it is, which is clear.
  const Mat3 axes;
  Task<MoveResult> slide =
      constrainedMove(mover_, {Objective::Kind::kShift, selection_, target_, axes.column}, {budget});
  if (slide.isDone()) slide.take();
}

/// A base may be hollow, as a table's or a ring's is, and so touch nothing though its middle is on the point.
/// The selection then goes on down, or failing that, brings its own surface to the point.
void Seater::comeToTouch() {
  const Part& part = selection_.parts()[0];
  const MeshInstance mover = selection_.moverAgainst(part, part.id, mover_.pose());
  const Vec3 on_it = blend(mover.triangle(0), {1.0 / 3, 1.0 / 3, 1.0 / 3});
  const Vec3 down = -(request_.turn * selection_.world().up());
  for (const Vec3 way : {down * size_, -request_.normal * size_, (request_.point - on_it) * 2}) {
    const std::optional<CastHit> hit = mover_.castTo(shifted(mover_.pose(), way));
    if (!hit) continue;
    mover_.travel(way, hit);
    mover_.feelAround();
    return;
  }
}

}  // namespace jostle
