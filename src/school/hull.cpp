#include "school/hull.h"

namespace jostle::school {
namespace {

constexpr double kStepsPerLength = 32;

/// The five extents of a vector, padded for vector code.
using Extents = std::array<float, 8>;

Extents extentsOf(float x, float y, float z) {
  constexpr Extents kX{1, 0, 0, 1, 1};
  constexpr Extents kY{0, 0, 1, 0, 0};
  constexpr Extents kZ{0, 1, 0, 1, -1};
  Extents result;
#pragma GCC unroll 1
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = kX[k] * x + kY[k] * y + kZ[k] * z;
  return result;
}

}  // namespace

Hull::Hull(Plan plan, std::size_t first_leg, std::size_t end_leg, Capsule body, double tick) {
  const auto half = static_cast<float>(body.half);
  Extents least{};
  Extents most{};
  Extents control{};
  Extents last_nose =
      extentsOf(plan[first_leg].facing[0], plan[first_leg].facing[1], plan[first_leg].facing[2]);
  for (const Knot& knot : plan.subspan(first_leg, end_leg - first_leg + 1)) {
    const Extents nose = extentsOf(knot.facing[0], knot.facing[1], knot.facing[2]);
    const float stride = knot.speed * static_cast<float>(tick / 2);
    const float lead = &knot == &plan[first_leg] ? 0 : stride;
    // The ends of the spine follow parabolas too, which stay within the hull of their control points.
#pragma GCC unroll 1
    for (std::size_t k = 0; k < nose.size(); ++k) {
      const float place = control[k] + nose[k] * lead;
      const float reach = std::abs(nose[k]) * half;
      const float control_reach = std::abs(nose[k] + last_nose[k]) * (half / 2);
      least[k] = std::min(least[k], std::min(place - reach, control[k] - control_reach));
      most[k] = std::max(most[k], std::max(place + reach, control[k] + control_reach));
      control[k] = place + nose[k] * stride;
    }
    last_nose = nose;
  }
  const Vec3 p = plan[first_leg].position;
  const std::array origin{p.x, p.z, p.y, p.x + p.z, p.x - p.z};
  for (int axis = 0; axis < kAxes; ++axis) {
    const double margin = body.radius * (1 + kClearance) * (axis < 3 ? 1 : std::numbers::sqrt2);
    low[axis] = origin[axis] + least[axis] - margin;
    high[axis] = origin[axis] + most[axis] + margin;
  }
}

PackedHull::PackedHull(const Hull& hull, std::uint16_t first_leg, std::uint16_t end_leg) {
  // Rounding down is monotonic, so hulls that overlap still do.
  const auto steps = [](double value) { return static_cast<std::int64_t>(value * kStepsPerLength + 0x1p40); };
  for (int axis = 0; axis < Hull::kAxes; ++axis) {
    low[axis] = static_cast<std::uint16_t>(steps(hull.low[axis]));
    size[axis] = static_cast<std::uint16_t>(steps(hull.high[axis]) - steps(hull.low[axis]));
  }
  low.back() = first_leg;
  size.back() = end_leg - first_leg - 1;
}

}  // namespace jostle::school
