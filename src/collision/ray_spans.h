// The slab test (Kay and Kajiya) of one ray against eight boxes, in single precision.
#pragma once

#include "collision/placed_tree.h"

namespace jostle {

/// Boxes are tested in floats, and so are grown by this share of the coordinates involved.
inline constexpr double kRaySlack = 1e-6;

/// The times at which a ray is within each of eight boxes. The loops are plain, so that compilers vectorise
/// them.
class RaySpans {
 public:
  explicit RaySpans(double limit) {
    leave_.fill(static_cast<float>(std::min(limit, 1e37) * (1 + kRaySlack)));
  }

  /// Keeps the times between `a` and `b`, at which the ray crosses the two planes of one slab of box `k`.
  void clip(int k, float a, float b) {
    const float first = a < b ? a : b;
    const float last = a < b ? b : a;
    enter_[k] = first > enter_[k] ? first : enter_[k];
    leave_[k] = last < leave_[k] ? last : leave_[k];
  }

  /// Calls `visit` with each of the first `count` boxes that is met, nearest first, while it is within
  /// `limit`.
  template <class Visit>
  void inOrder(int count, const double& limit, const Visit& visit) const {
    unsigned bits = 0;
    for (int k = 0; k < kWidth; ++k) bits |= static_cast<unsigned>(enter_[k] <= leave_[k]) << k;
    for (bits &= firstLanes(count); bits != 0;) {
      const int k = takeEarliest(bits, enter_);
      if (enter_[k] > limit * (1 + kRaySlack)) return;
      visit(k);
    }
  }

 private:
  Lanes enter_{};
  Lanes leave_{};
};

}  // namespace jostle
