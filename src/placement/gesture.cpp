#include "placement/gesture.h"

#include "placement/slide.h"

namespace jostle {
namespace {

/// Sweeps that one event may make. A mouse event takes tens; a jump across a whole scan, thousands.
constexpr int kEventBudget = 20000;

/// Moving may make room to turn, and turning room to move.
constexpr int kMaxRounds = 6;

}  // namespace

Gesture::Gesture(const World& world, std::span<const ObjectId> ids, const GrabOptions& options,
                 double seam_gaps)
    : limits_(options),
      selection_(world, ids, options, limits_.pivot() ? limits_.pivot() : options.pivot),
      collider_(selection_),
      give_way_(options.give_way),
      tilt_(options.tilt && limits_.mayTilt()),
      seam_gaps_(seam_gaps) {}

DragResult Gesture::move(Vec3 offset, bool through) {
  offset -= outside(offset, limits_.axes());
  if (offset != wanted_.offset) settled_.reset();
  wanted_.offset = offset;
  return follow(true, through);
}

DragResult Gesture::rotate(Vec3 axis, double angle, bool through) {
  if (axis == axis_ && angle == angle_) return follow(false, through);
  const auto isAlong = [&](Vec3 v) { return length(cross(v, axis)) <= 1e-9 * length(v); };
  Pose pose = collider_.pose();
  wanted_.turn = fromTurn(axis * angle);
  if (isAlong(axis_ * angle_) && isAlong(pose.turn_left)) {
    // The wanted angle is measured against the one reached, however many turns behind that is.
    double left = dot(pose.turn_left, axis) + skipped_ * dot(axis_, axis) + angle - dot(axis_, axis) * angle_;
    // One clear turn shows that all the others are clear too.
    skipped_ = std::abs(left) > 4 * kPi ? left - std::fmod(left, 2 * kPi) - std::copysign(2 * kPi, left) : 0;
    left -= skipped_;
    pose.turn_left = axis * left;
  } else {
    skipped_ = 0;
    pose.turn_left = toTurn(wanted_.turn * conjugate(pose.turn));
  }
  if (pose.turn_left == Vec3{}) pose.turn = wanted_.turn;
  collider_.moveTo(pose);
  axis_ = axis;
  angle_ = angle;
  settled_.reset();
  return follow(false, through);
}

DragResult Gesture::scale(Vec3 factors, bool through) {
  if (factors != wanted_.scale) settled_.reset();
  wanted_.scale = factors;
  return follow(false, through);
}

void Gesture::worldChanged() {
  settled_.reset();
  surveyed_ = world_as_grabbed_ = false;
}

bool Gesture::isWanted(const Pose& pose) const {
  return pose.offset == wanted_.offset && pose.scale == wanted_.scale && pose.turn_left == Vec3{} &&
         pose.tilt == Quat{};
}

DragResult Gesture::follow(bool moving, bool through) {
  if (through || selection_.parts().empty()) {
    shown_ = selection_.grip().completed(wanted_);
    collider_.moveTo(shown_);
    settled_.reset();
    surveyed_ = false;
    skipped_ = 0;
    return {};
  }
  if (settled_) return *settled_;  // a still mouse must not make anything creep
  if (!surveyed_) {
    Pose start = collider_.pose();
    start.offset = shown_.offset;
    collider_.restart(start);
    surveyed_ = true;
  }
  selection_.beginEvent(collider_.pose());
  const Status status = solve(moving);
  selection_.releaseTwins(collider_.pose());
  shown_ = flushPose();
  if (shown_.turn_left == Vec3{}) skipped_ = 0;

  DragResult result;
  if (!isWanted(shown_)) {
    result.status = status == Status::kUnfinished ? status : Status::kBlocked;
    result.contacts = collider_.contacts();
    if (result.contacts.empty()) {  // the last step slid off the triangles that it knew
      collider_.sweepTo(shifted(collider_.pose(), wanted_.offset - collider_.pose().offset));
      result.contacts = collider_.contacts();
    }
    for (const Contact& contact : result.contacts) result.touched.push_back(contact.object);
    std::sort(result.touched.begin(), result.touched.end());
    result.touched.erase(std::unique(result.touched.begin(), result.touched.end()), result.touched.end());
  }
  if (result.status != Status::kUnfinished) settled_ = result;
  return result;
}

Status Gesture::solve(bool moving) {
  int budget = kEventBudget;
  const Slider slider{collider_, wanted_, limits_, seam_gaps_, budget};
  const std::span<const Vec3> room = give_way_ ? limits_.axes() : std::span<const Vec3>{};
  const auto pursue = [&](Aim::Kind kind, std::span<const Vec3> axes) {
    return descend(collider_, {kind, selection_, wanted_, axes}, budget).status == Status::kReached;
  };
  const auto isDeforming = [&] {
    return collider_.pose().turn_left != Vec3{} || collider_.pose().scale != wanted_.scale;
  };

  if (moving && isDeforming()) slide(slider);
  for (int round = 0; round < kMaxRounds; ++round) {
    pursue(Aim::Kind::kTurn, room);
    const Pose turned = collider_.pose();
    pursue(Aim::Kind::kGrow, room);
    slide(slider);
    if (tilt_ && (moving || turned.tilt != Quat{}) && !pursue(Aim::Kind::kTilt, limits_.axes()))
      slide(slider);
    const Pose& now = collider_.pose();
    const double change =
        length(now.offset - turned.offset) + largestEntry(now.linear - turned.linear) * selection_.radius({});
    if (!isDeforming() || change < kFlushGaps * selection_.gap()) break;
  }
  return budget > 0 ? Status::kBlocked : Status::kUnfinished;
}

Pose Gesture::flushPose() {
  Pose pose = collider_.pose();
  const double reach = kFlushGaps * selection_.gap();
  const auto isFlush = [&](Vec3 by) {
    return length(by) <= reach && selection_.rounding() < 0.1 * selection_.gap() &&
           collider_.isFlushAfter(by);
  };
  const Vec3 missing = wanted_.offset - pose.offset;
  const Vec3 strayed = outside(pose.offset, limits_.axes());
  if (missing == Vec3{} || isFlush(missing)) {
    pose.offset = wanted_.offset;
  } else if (world_as_grabbed_ && pose.linear == Mat3{} && length(pose.offset) <= reach) {
    pose.offset = {};
  } else if (strayed != Vec3{} && (length(strayed) < kTinyGaps * kTinyGaps * reach || isFlush(-strayed))) {
    pose.offset -= strayed;
  } else if (!limits_.barred().empty()) {
    pose.offset = outside(pose.offset, limits_.barred());  // no more than the lift off a touch
  }
  return pose;
}

}  // namespace jostle
