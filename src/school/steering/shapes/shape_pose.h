// Says where the slots of a shape are at one time, and how they move.
#pragma once

#include "school/state/config.h"
#include "school/state/formation_state.h"

namespace jostle::school {

struct SlotMotion {
  Vec3 position;
  Vec3 flow;                   ///< Its velocity round its lane. The shape's own velocity comes on top.
  double laps_per_length = 0;  ///< It is negative if the school circles clockwise.
};

class ShapePose {
 public:
  ShapePose(const Config& config, const Pattern& pattern, const ShapeBody& body, double time);

  /// The flow is that of a moment later by `lead_seconds`, which makes up for a fish's lag in turning.
  [[nodiscard]] SlotMotion motionOf(const Slot& slot, double lap, double lead_seconds) const;

 private:
  /// Carries a point of the pattern into the water.
  [[nodiscard]] Vec3 placed(Vec3 point) const;

  const Pattern& pattern_;
  ShapeBody body_;
  double circling_;
  double widening_;  // a shape that is squashed keeps its volume by this
  double turn_rate_;
  double fastest_;
  double slowest_;
  double least_radius_sq_;  // of the tightest circle that a fish can swim at the slowest speed
  Mat3 stretch_;
  double per_radius_;
  double per_half_height_;
  std::array<Vec3, 2> tilts_;  // the turns of the core and of the rim
  std::array<Vec3, 2> sways_;  // a bow and an S
};

}  // namespace jostle::school
