// The pose of a selection, relative to where it was grabbed.
#pragma once

#include "jostle/math.h"

namespace jostle {

/// A selection is scaled, turned and tilted about the pivot, and then offset.
struct Pose {
  Vec3 offset;
  Vec3 scale{1, 1, 1};
  Quat turn;
  Quat tilt;  ///< What contacts added to the turn.
  /// The rotation vector from `turn` to the wanted one. It is kept and not derived, since it may exceed a
  /// half turn.
  Vec3 turn_left;
  /// Scale, turn and tilt as one matrix.
  Mat3 linear;
};

/// The point and the axes that a selection's poses refer to.
struct Grip {
  Vec3 pivot;
  Mat3 scale_axes;

  /// Returns the pose with `linear` brought up to date. That is exactly the identity until something turns or
  /// scales.
  [[nodiscard]] Pose completed(Pose pose) const {
    const Vec3 s = pose.scale;
    const bool uniform = s.x == s.y && s.y == s.z;
    pose.linear = toMat3(pose.tilt * pose.turn) *
                  (uniform ? diagonal(s) : scale_axes * diagonal(s) * inverse(scale_axes));
    return pose;
  }

  /// Returns the matrix at `pose` of an object that had `grabbed` at the grab.
  [[nodiscard]] Affine carry(const Affine& grabbed, const Pose& pose) const {
    if (pose.linear == Mat3{}) return pose.offset == Vec3{} ? grabbed : shifted(grabbed, pose.offset);
    return {pose.linear * grabbed.linear,
            pivot + (pose.linear * (grabbed.translation - pivot) + pose.offset)};
  }

  /// Returns the difference that a step makes to that matrix, free of the rounding of a far origin.
  [[nodiscard]] Affine change(const Affine& grabbed, const Pose& from, const Pose& to) const {
    const Mat3 linear = to.linear - from.linear;
    return {linear * grabbed.linear, linear * (grabbed.translation - pivot) + (to.offset - from.offset)};
  }
};

inline Pose shifted(Pose pose, Vec3 by) {
  pose.offset += by;
  return pose;
}

}  // namespace jostle
