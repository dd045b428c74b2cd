// A fish's capsule over a stretch of time, and the search for its time of impact with anything else that
// moves. The search is conservative advancement, from Mirtich's "Impulse-based Dynamic Simulation of Rigid
// Body Systems": it steps on by as much as the present gap allows, so nothing can tunnel, however fast.
#pragma once

#include <optional>

#include "base/aabb.h"
#include "school/state/spine.h"

namespace jostle::school {

/// The centre follows a parabola, and the nose turns from one direction to another.
struct MovingCapsule {
  [[nodiscard]] double end() const { return begin + seconds; }
  [[nodiscard]] double shareAt(double time) const { return (time - begin) / seconds; }
  [[nodiscard]] Vec3 centreAt(double share) const { return start + (linear + square * share) * share; }
  [[nodiscard]] Spine spineAt(double share) const {
    return {centreAt(share), normalized(lerp(first_nose, last_nose, share)) * half_spine};
  }
  /// Returns the velocity of the centre, in lengths for each whole share.
  [[nodiscard]] Vec3 travelAt(double share) const { return linear + square * (2 * share); }
  /// Returns the most speed that turning gives the ends of the spine, in lengths for each whole share.
  [[nodiscard]] double swing() const {
    constexpr double kLeastSum = 0.01;  // for a fish that turns right round, as one of the classic style may
    return 2 * half_spine * length(last_nose - first_nose) /
           std::max(length(last_nose + first_nose), kLeastSum);
  }
  [[nodiscard]] Aabb bounds() const {
    Aabb box{start, start};
    box.include(start + linear / 2);
    box.include(centreAt(1));
    return grown(box, half_spine + radius);
  }

  double begin;
  double seconds;
  Vec3 start;
  Vec3 linear;
  Vec3 square;
  Vec3 first_nose;
  Vec3 last_nose;
  double half_spine;
  double radius;
};

/// Searches for a first touch over one stretch of time after another, and carries what it knows between them.
class ImpactSearch {
 public:
  /// Returns the share of a stretch at which `gap_at(share)` first falls below zero, if it does. Over the
  /// whole stretch the gap can close by no more than `closing`.
  template <class Gap>
  std::optional<double> advance(double closing, const Gap& gap_at) {
    double share = 0;
    for (int step = 0;; ++step) {
      if (free_ <= 0) {
        const double gap = gap_at(share);
        if (gap < 0) return share;
        free_ = std::max(gap + kGraze, step < kCarefulSteps ? 0 : closing / kCarefulSteps);
      }
      const double rest = closing * (1 - share);
      if (rest < free_) {
        free_ -= rest;
        return {};
      }
      share += free_ / closing;
      free_ = 0;
    }
  }

 private:
  /// A touch that is no deeper than this many lengths may go unseen. Without it the steps would never end.
  static constexpr double kGraze = 0.002;
  /// After this many steps, the rest of a stretch is covered in as many again. Only a long slide along a
  /// surface takes so many, and a brief touch later in that stretch may then go unseen.
  static constexpr int kCarefulSteps = 256;

  double free_ = 0;  // the gap is at least this wide
};

}  // namespace jostle::school
