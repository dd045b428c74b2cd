// The motion of a mesh that is given a matrix at each key. Blending the matrices themselves would shrink it
// in mid-turn, so each is split into a translation, a rotation and a stretch, and those are blended apart.
#pragma once

#include <vector>

#include "jostle/keys.h"
#include "jostle/math.h"

namespace jostle::school {

/// A point is stretched, then rotated and then moved.
struct StretchedPose {
  Mat3 stretch;
  Mat3 rotation;
  Vec3 translation;

  [[nodiscard]] Affine matrix() const { return {rotation * stretch, translation}; }
};

/// The motion from one key to the next. The holds before the first key and after the last are legs too.
class PoseLeg {
 public:
  PoseLeg(double begin, double end, const Affine& from, const Affine& to);

  [[nodiscard]] double end() const { return end_; }
  /// Returns how far through the leg a time is. All through a hold it is 0.
  [[nodiscard]] double shareAt(double time) const { return holds_ ? 0 : (time - begin_) / (end_ - begin_); }
  [[nodiscard]] StretchedPose at(double share) const;
  [[nodiscard]] Vec3 originAt(double share) const { return first_.translation + travel_ * share; }
  [[nodiscard]] Vec3 travel() const { return travel_; }
  /// Returns the radians by which it turns.
  [[nodiscard]] double angle() const { return length(turn_); }
  /// Returns the furthest that turning and stretching can carry a point over the whole leg, if its
  /// coordinates in the mesh are no larger than those of `reach`. Turning counts only out to `radius`.
  [[nodiscard]] double swing(Vec3 reach, double radius = kInfinity) const;
  /// Returns true if the mesh is scaled to nothing all through the leg, as animators do to hide one.
  [[nodiscard]] bool isHidden() const { return first_.stretch == kZeroMat3 && growth_ == kZeroMat3; }

 private:
  double begin_;
  double end_;
  bool holds_;
  StretchedPose first_;
  Mat3 growth_;
  Vec3 turn_;
  Vec3 travel_;
};

class KeyedPose {
 public:
  /// There must be a key.
  explicit KeyedPose(const Keys<Affine>& keys);

  /// Returns the keys, less any that only repeat their neighbours.
  [[nodiscard]] const Keys<Affine>& keys() const { return keys_; }
  [[nodiscard]] const PoseLeg& legAt(double time) const;
  [[nodiscard]] StretchedPose at(double time) const { return legAt(time).at(legAt(time).shareAt(time)); }

  /// Calls `visit(leg, from, until)` for each leg's part of a stretch of time, until that returns false.
  template <class Visit>
  void forEachLeg(double begin, double end, const Visit& visit) const {
    for (const PoseLeg* leg = &legAt(begin); visit(*leg, begin, std::min(leg->end(), end)); ++leg) {
      begin = leg->end();
      if (begin >= end) return;
    }
  }

 private:
  Keys<Affine> keys_;
  std::vector<PoseLeg> legs_;
};

}  // namespace jostle::school
