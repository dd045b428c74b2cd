// The file is compiled once for each instruction set. Each keeps the best point of all eight lanes, however
// wide its vectors are, so that all of them settle a tie in the same way.
#include "collision/farthest_point.h"

#include <bit>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/farthest_point.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "base/simd_order.h"

HWY_BEFORE_NAMESPACE();
namespace jostle::HWY_NAMESPACE {

std::size_t farthestPoint(std::span<const Lanes3> points, const Float3& direction) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<float, kWidth> tag;
  const auto x = hn::Set(tag, direction[0]);
  const auto y = hn::Set(tag, direction[1]);
  const auto z = hn::Set(tag, direction[2]);
  Lanes heights;
  Lanes rows;
  for (std::size_t k = 0; k < kWidth; k += hn::MaxLanes(tag)) {
    auto best = hn::Set(tag, -std::numeric_limits<float>::infinity());
    auto best_row = hn::Zero(tag);
    auto row = hn::Zero(tag);
    for (const Lanes3& p : points) {
      const auto height =
          hn::LoadU(tag, &p[0][k]) * x + hn::LoadU(tag, &p[1][k]) * y + hn::LoadU(tag, &p[2][k]) * z;
      best_row = hn::IfThenElse(height > best, row, best_row);
      best = simd::HWY_NAMESPACE::greater(height, best);
      row = row + hn::Set(tag, 1);
    }
    hn::StoreU(best, tag, &heights[k]);
    hn::StoreU(best_row, tag, &rows[k]);
  }
  // Which lane wins cannot be foreseen, so it is found without a branch.
  const float top = std::max(std::max(std::max(heights[0], heights[1]), std::max(heights[2], heights[3])),
                             std::max(std::max(heights[4], heights[5]), std::max(heights[6], heights[7])));
  unsigned winners = 1U << (kWidth - 1U);
  for (unsigned k = 0; k < kWidth; k += hn::MaxLanes(tag)) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(tag, hn::LoadU(tag, &heights[k]) == hn::Set(tag, top), bytes.data());
    winners |= static_cast<unsigned>(bytes[0]) << k;
  }
  const int winner = std::countr_zero(winners);
  return static_cast<int>(rows[winner]) * kWidth + winner;
}

constexpr FarthestPoint kFarthestPoint = farthestPoint;

}  // namespace jostle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jostle {

const std::vector<FarthestPoint>& supportedFarthestPoint() {
  static const std::vector<FarthestPoint> supported = JOSTLE_SIMD_VERSIONS(kFarthestPoint);
  return supported;
}

}  // namespace jostle
#endif
