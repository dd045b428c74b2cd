// A reservation is the water that one fish will sweep during one window of time, which is three ticks long.
//
// A swimmer's trajectory fills one window and a leap fills several. The last window of a trajectory lasts for
// ever. Each reservation is bounded in space and time by a discrete oriented polytope (a k-DOP), which rules
// out most pairs before their capsules are compared.
#pragma once

#include <cstdint>

#include "school/state/trajectory.h"

namespace jostle::school {

inline constexpr std::uint32_t kWindowSegments = 3;
static_assert(kWindowSegments == kSwimKnots - 1);

/// The water that is kept between two bodies, as a share of the sum of their radii.
inline constexpr float kClearance = 0.15F;

/// The capsule that stands for a fish of size 1. Its axis is called the spine.
struct CapsuleShape {
  CapsuleShape(double width, double tick_seconds)
      : half_spine(static_cast<float>(kSpineStretch * (1 - width) / 2)),
        radius(static_cast<float>(width / 2)),
        tick(static_cast<float>(tick_seconds)) {}

  /// The nose is interpolated linearly along a segment, which shortens it in a turn. The spine is longer by
  /// this factor to make up for that in the sharpest turn that kLeastSegmentCosine allows.
  static constexpr double kSpineStretch = 1.09;
  static_assert(kSpineStretch * kSpineStretch * (1 + kLeastSegmentCosine) / 2 >= 1);

  float half_spine;
  float radius;
  float tick;  ///< In seconds. It turns a knot's speed into a distance.
};

struct Reservation {
  std::uint32_t first_knot;  ///< Where the whole trajectory starts in Tick::knots. It also names the owner.
  float size;                ///< The size of the fish.
  std::uint16_t segments;    ///< The length of the whole trajectory.
  std::uint16_t window;      ///< Counts from 0 for the window that starts now.
};

/// Bounds along X, Z, Y, the two level diagonals and time. Without the diagonals, a fish that swims
/// north-east would reserve a whole square.
///
/// Time is counted in windows, and lengths in steps modulo 65,536. Things that are far apart may therefore
/// seem to overlap, which only costs a closer look.
struct Dop {
  static constexpr int kAxes = 6;
  static constexpr int kTimeAxis = kAxes - 1;
  static constexpr double kStepsPerLength = 32;
  /// Two bounds must together span less than half of all the steps, so no segment may be longer than this.
  static constexpr double kLongestSegment = 110;

  // The arrays are padded to the width of a vector.
  std::array<std::int16_t, 8> low;
  std::array<std::int16_t, 8> high;
};

/// A reservation with its trajectory and its bounds.
struct BoundedReservation {
  const Knot* trajectory;  ///< Points to the first knot, which need not be in the tick yet.
  Reservation reservation;
  Dop dop;
  double low_x, low_z, high_x, high_z;  ///< Its box as seen from above, which does not wrap round.
};

/// Sixteen bounds, stored axis by axis so that vector code tests them at once.
struct alignas(32) DopBlock {
  static constexpr std::uint32_t kSize = 16;

  void set(std::uint32_t lane, const Dop& dop) {
    for (int axis = 0; axis < Dop::kAxes; ++axis) {
      low[axis][lane] = dop.low[axis];
      high[axis][lane] = dop.high[axis];
    }
  }

  std::array<std::array<std::int16_t, kSize>, Dop::kAxes> low;
  std::array<std::array<std::int16_t, kSize>, Dop::kAxes> high;
};

}  // namespace jostle::school
