// A claim is three legs of one fish's plan, a "stretch", with coarse bounds that rule out most other claims
// at a glance. The last stretch of a plan lasts for ever.
#pragma once

#include <cstdint>

#include "school/plan.h"

namespace jostle::school {

inline constexpr std::uint32_t kStretchLegs = 3;

/// The water kept between two bodies, as a share of their joint radius.
inline constexpr float kClearance = 0.15F;

/// What bodies of every size have in common, for a length of 1.
struct Build {
  Build(double width, double tick_seconds)
      : half(static_cast<float>(1.09 * (1 - width) / 2)),
        radius(static_cast<float>(width / 2)),
        tick(static_cast<float>(tick_seconds)) {}

  float half;  ///< Of the spine, lengthened to make up for the short nose of the sharpest leg.
  float radius;
  float tick;
};

struct Claim {
  std::uint32_t first_knot;  ///< Of the whole plan, in the tick.
  float size;
  std::uint16_t legs;  ///< Of the whole plan.
  std::uint16_t stretch;
};

/// Extents along X, Z, Y, the two level diagonals (without which a fish that swims north-east would claim a
/// square) and time, in stretches. Lengths are in steps counted modulo 65,536. Far-apart things may then
/// seem to overlap, which only costs a closer look.
struct Hull {
  static constexpr int kAxes = 6;
  static constexpr double kStepsPerLength = 32;
  /// Two hulls must together span less than half the count of steps, so no leg may be longer than this.
  static constexpr double kLongestLeg = 110;

  std::array<std::int16_t, 8> low;
  std::array<std::int16_t, 8> high;
};

/// A stretch, measured.
struct Stretch {
  const Knot* plan;
  Claim claim;
  Hull hull;
  double low_x, low_z, high_x, high_z;
};

/// Sixteen hulls, laid out to be tested at once.
struct alignas(32) HullBlock {
  static constexpr std::uint32_t kSize = 16;

  void set(std::uint32_t lane, const Hull& hull) {
    for (int axis = 0; axis < Hull::kAxes; ++axis) {
      low[axis][lane] = hull.low[axis];
      high[axis][lane] = hull.high[axis];
    }
  }

  std::array<std::array<std::int16_t, kSize>, Hull::kAxes> low;
  std::array<std::array<std::int16_t, kSize>, Hull::kAxes> high;
};

}  // namespace jostle::school
