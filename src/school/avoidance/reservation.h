// A claim is three legs of one fish's plan, a "stretch", with coarse bounds that rule out most other claims
// at a glance. The last stretch of a plan lasts for ever.
#pragma once

#include <cstdint>

#include "school/state/trajectory.h"

namespace jostle::school {

inline constexpr std::uint32_t kWindowSegments = 3;

/// The water kept between two bodies, as a share of their joint radius.
inline constexpr float kClearance = 0.15F;

/// What bodies of every size have in common, for a length of 1.
struct CapsuleShape {
  CapsuleShape(double width, double tick_seconds)
      : half(static_cast<float>(1.09 * (1 - width) / 2)),
        radius(static_cast<float>(width / 2)),
        tick(static_cast<float>(tick_seconds)) {}

  float half;  ///< Of the spine, lengthened to make up for the short nose of the sharpest leg.
  float radius;
  float tick;
};

struct Reservation {
  std::uint32_t first_knot;  ///< Of the whole plan, in the tick.
  float size;
  std::uint16_t segments;  ///< Of the whole plan.
  std::uint16_t window;
};

/// Extents along X, Z, Y, the two level diagonals (without which a fish that swims north-east would claim a
/// square) and time, in stretches. Lengths are in steps counted modulo 65,536. Far-apart things may then
/// seem to overlap, which only costs a closer look.
struct Dop {
  static constexpr int kAxes = 6;
  static constexpr double kStepsPerLength = 32;
  /// Two hulls must together span less than half the count of steps, so no leg may be longer than this.
  static constexpr double kLongestSegment = 110;

  std::array<std::int16_t, 8> low;
  std::array<std::int16_t, 8> high;
};

/// A stretch, measured.
struct BoundedReservation {
  const Knot* trajectory;
  Reservation reservation;
  Dop dop;
  double low_x, low_z, high_x, high_z;
};

/// Sixteen hulls, laid out to be tested at once.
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
