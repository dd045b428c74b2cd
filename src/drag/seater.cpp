// The selection is put on the point. If it crosses anything there, runners race outward until one comes clear
// in open space. From there the selection slides back toward the point like any drag, so
// it ends a gap from what holds it, and on the near side.
#include "drag/seater.h"

#include "contact/enclosure.h"
#include "drag/constrained_move.h"
#include "scene/query.h"

namespace jostle {
namespace {

/// A seat is sought within this many times the selection's size of the point.
constexpr double kSeatReach = 1.5;

/// A seat that is further than this share of the size from the point may not be the nearest. The selection is
/// then also grown into place, from this scale.
constexpr double kFarSeat = 0.6;
constexpr double kSeedScale = 0.02;

/// The search ends when this many runners have slid back. One slide takes at most this many casts.
constexpr int kSeatFinishers = 2;
constexpr std::uint32_t kSeatSlideSteps = 400;

/// A seat that only leans on something goes down to the ground, if that is within this share of its size. At
/// such a height it would look as if it stood there.
constexpr double kHoverShare = 0.15;
/// One that was aimed at ground, whose normal has a larger cosine than this with up, goes down from higher.
constexpr double kGroundCosine = 0.7;
/// A contact holds the selection up if its normal has a larger cosine than this with the selection's up.
constexpr double kHoldsUp = 0.1;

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
  const double angle = portable::atan2(length(axis), dot(up, normal));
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
  mover_.moveTo(target_);
  selection_.fitGaps(target_);
  // The race is quick but may miss a snug place, where growing finds it.
  const bool has_seat = findNearest();
  const double distance = has_seat ? length(mover_.pose().offset - target_.offset) : kSeatReach * size_;
  if (distance > kFarSeat * size_ && request.anchor) {
    const Mover::Saved raced = mover_.save();
    if (!growIntoPlace() || length(mover_.pose().offset - target_.offset) >= distance) {
      if (!has_seat) return {};
      mover_.restore(raced);
    }
  } else if (!has_seat) {
    return {};
  }

  mover_.feelAround();
  if (request.must_touch) comeToRest();
  Seat seat{mover_.pose(), false, mover_.contacts()};
  const Vec3 missing = target_.offset - seat.pose.offset;
  const Vec3 up = selection_.world().up();
  const Vec3 bedded = up * std::clamp(dot(missing, up), 0.0, selection_.sink());  // which was asked for
  seat.is_on_point = length(missing - bedded) < kTouchGaps * selection_.widestGap();
  if (mover_.mayShowAfter(missing)) seat.pose.offset = target_.offset;
  return seat;
}

/// Leaves the mover at the nearest clear pose that the runners lead to. Returns false if they find none.
bool Seater::findNearest() {
  const Vec3 start = request_.normal * selection_.widestGap();
  std::optional<Hold> hold = holdAt(shifted(target_, start), {});
  SeatRace race(start, request_.normal, size_, selection_.widestGap());
  if (hold) race.fanOut(*hold, selection_.world().up(), request_.open_side);

  std::optional<Mover::Saved> best;
  double least = kSeatReach * size_;
  for (int finished = 0; finished < kSeatFinishers && race.nextWithin(least);) {
    // A runner strides on while it is held or out of sight.
    const Vec3 shift = race.shift();
    if (shift != start) hold = holdAt(shifted(target_, shift), race.lastHold());
    const Vec3 base = request_.point + shift;
    if (hold || !(isInSight(base) || isInSight(base + request_.turn * (centre_arm_ - base_arm_)))) {
      race.stride(hold);
      continue;
    }

    // One that is clear slides back. That must not take it round the edge of the surface.
    race.retire();
    ++finished;
    mover_.forgetContacts();
    mover_.moveTo(shifted(target_, shift));
    pursue(Objective::Kind::kShift);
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

/// Starts the selection very small beside the anchor, and lets it give way as it grows. Returns false if it
/// jams before it has its full size.
bool Seater::growIntoPlace() {
  Pose seed = target_;
  seed.scale = request_.scale * kSeedScale;
  seed = grip().completed(seed);
  const Vec3 centre =
      *request_.anchor + normalized(request_.normal + request_.open_side) * (2 * kSeedScale * size_);
  seed.offset = centre - grip().pivot - request_.turn * centre_arm_ * kSeedScale;
  mover_.forgetContacts();
  mover_.moveTo(seed);
  if (!isInSight(centre) || holdAt(seed, {})) return false;
  pursue(Objective::Kind::kGrow);
  if (mover_.pose().scale != target_.scale) return false;
  pursue(Objective::Kind::kShift);
  return !enclosureAt(mover_.pose());
}

/// Returns what keeps the selection from being clear at this pose, if anything. It tries `first` first.
std::optional<Hold> Seater::holdAt(const Pose& pose, const std::optional<ContactId>& first) {
  const World& world = selection_.world();
  std::optional<Hold> found;
  double limit = 0;
  const auto test = [&](std::size_t index, ObjectId id) {
    const Part& part = selection_.parts()[index];
    if (!selection_.collidesWith(part, id)) return;
    const MeshInstance mover = selection_.moverAgainst(part, id, pose);
    const std::vector<TrianglePair> pairs = nearPairs(mover, world.instance(id), kClearGaps * part.gap, 1);
    if (pairs.empty()) return;
    found = {{index, id, pairs[0]}, mover, world.instance(id)};
    limit = -1;
  };
  if (first) test(first->part, first->obstacle);
  for (std::size_t k = 0; k < selection_.parts().size() && !found; ++k) {
    world.broadPhase().cast(selection_.reach(selection_.parts()[k], pose), {}, limit, [&](ObjectId id) {
      if (!first || k != first->part || id != first->obstacle) test(k, id);
    });
  }
  if (!found) found = enclosureAt(pose);
  return found ? found : partitionAt(pose);
}

/// The parts of a selection may be on both sides of a wall, and none cross it. Returns such a wall, which is
/// anything larger than the whole selection that hides a part from the anchor.
std::optional<Hold> Seater::partitionAt(const Pose& pose) const {
  const std::vector<Part>& parts = selection_.parts();
  if (!request_.anchor || parts.size() == 1 || parts[1].is_load) return {};
  for (std::size_t k = 0; k < parts.size() && !parts[k].is_load; ++k) {
    const MeshInstance mover = selection_.moverAgainst(parts[k], parts[k].id, pose);
    const std::optional<WorldHit> hit =
        selection_.castRay({*request_.anchor, mover.centre() - *request_.anchor, 1});
    if (!hit) continue;
    const MeshInstance wall = selection_.world().instance(hit->object);
    if (wall.size() > size_) return Hold{{k, hit->object, {0, hit->triangle}}, mover, wall, false};
  }
  return {};
}

/// For a pose that crosses nothing, returns a solid that a part is in, or something that is in a part.
std::optional<Hold> Seater::enclosureAt(const Pose& pose) {
  const World& world = selection_.world();
  std::optional<Hold> found;
  double limit = 0;
  for (std::size_t k = 0; k < selection_.parts().size() && !found; ++k) {
    const Part& part = selection_.parts()[k];
    world.broadPhase().cast(selection_.reach(part, pose), {}, limit, [&](ObjectId id) {
      if (!selection_.collidesWith(part, id) || !world.hasTriangles(id)) return;
      const MeshInstance mover = selection_.moverAgainst(part, id, pose);
      const MeshInstance other = world.instance(id);
      // What also encloses the anchor is a room.
      const bool is_buried = request_.anchor
                                 ? encloses(other, mover, world.up(), Underside::kMayBeOpen) &&
                                       !encloses(other, *request_.anchor, world.up(), Underside::kMayBeOpen)
                                 : isInside(mover, other);
      if (!is_buried && !encloses(mover, other, request_.turn * world.up(), Underside::kMayBeOpen)) return;
      found = {{k, id, {}}, mover, other, false};
      limit = -1;
    });
  }
  return found;
}

bool Seater::isInSight(Vec3 point) const {
  if (!request_.anchor || length(point - *request_.anchor) < kTinyGaps * selection_.gap()) return true;
  return !selection_.castRay({*request_.anchor, point - *request_.anchor, 1});
}

void Seater::pursue(Objective::Kind kind) {
  Budget budget;
  budget.limit(kNever, kSeatSlideSteps);
  // A move that runs out of steps is abandoned where it is, which is clear.
  const Mat3 axes;
  Task<MoveResult> slide = constrainedMove(mover_, {kind, selection_, target_, axes.column}, {budget});
  if (slide.isDone()) slide.take();
}

/// A base may be hollow, as a table's or a ring's is, and so touch nothing though its middle is on the point.
/// The selection then goes on down, or failing that, brings its own surface to the point.
void Seater::comeToRest() {
  const Vec3 up = request_.turn * selection_.world().up();
  const std::vector<Contact> contacts = mover_.contacts();
  const auto holds_up = [&](const Contact& contact) { return dot(contact.normal, up) > kHoldsUp; };
  if (std::any_of(contacts.begin(), contacts.end(), holds_up)) return;
  const bool is_aimed_at_ground = dot(request_.normal, up) > kGroundCosine;
  if (travelToContact(-up * size_ * (contacts.empty() || is_aimed_at_ground ? kSeatReach : kHoverShare)) ||
      !contacts.empty() || travelToContact(-request_.normal * size_))
    return;
  const Part& part = selection_.parts()[0];
  const Triangle first = selection_.moverAgainst(part, part.id, mover_.pose()).triangle(0);
  travelToContact((request_.point - (first[0] + first[1] + first[2]) / 3) * 2);
}

/// Moves along a way and returns true, if something stops the selection before its end.
bool Seater::travelToContact(Vec3 way) {
  const std::optional<CastHit> hit = mover_.castTo(shifted(mover_.pose(), way));
  if (!hit) return false;
  mover_.travel(way, hit);
  mover_.feelAround();
  return true;
}

}  // namespace jostle
