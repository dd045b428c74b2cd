// The vector code of avoidance: the bounds of a reservation, the narrow phase between two moving capsules,
// and the search of the grid that joins the two.
//
// The narrow phase is a conservative separating axis test. A window is cut into eight pieces of time, one for
// each lane. In the middle of each piece, the closest points of the two spines give an axis. Along that axis
// the clearance is at least a quadratic in time, which its three Bezier control points bound from below. Any
// axis gives a safe answer, so the closest points need not be exact.
//
// The file is compiled once for each instruction set. It uses no fused or approximate operation, so that the
// machines of a render farm agree.
#include "school/avoidance/capsule_ccd.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "school/avoidance/capsule_ccd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "base/simd_order.h"

HWY_BEFORE_NAMESPACE();
namespace jostle::school::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using simd::HWY_NAMESPACE::greater;
using simd::HWY_NAMESPACE::lesser;
constexpr std::size_t kLanes = 8;
using PackArray = std::array<float, kLanes>;
using PackTag = hn::CappedTag<float, kLanes>;
using Pack = hn::Vec<PackTag>;
/// Where vectors are narrower than eight lanes, loops cover the lanes in steps of this many.
constexpr std::size_t kStep = hn::MaxLanes(PackTag());

struct Pack3 {
  Pack x, y, z;
};

JOSTLE_SIMD_INLINE Pack all(float value) { return hn::Set(PackTag(), value); }
JOSTLE_SIMD_INLINE Pack load(const PackArray& lanes, std::size_t k) {
  return hn::LoadU(PackTag(), &lanes[k]);
}
JOSTLE_SIMD_INLINE Pack3 add(const Pack3& a, const Pack3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
JOSTLE_SIMD_INLINE Pack3 sub(const Pack3& a, const Pack3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
JOSTLE_SIMD_INLINE Pack3 mul(const Pack3& a, Pack s) { return {a.x * s, a.y * s, a.z * s}; }
JOSTLE_SIMD_INLINE Pack dot(const Pack3& a, const Pack3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

using WindowKnots = std::array<const Knot*, kWindowSegments + 1>;

/// Returns the knots of one window. Past the end of a trajectory, its last knot repeats.
JOSTLE_SIMD_INLINE WindowKnots knotsOf(const Knot* trajectory, std::uint32_t segments, std::uint32_t window) {
  const std::uint32_t first = kWindowSegments * window;
  return {trajectory + HWY_MIN(first, segments), trajectory + HWY_MIN(first + 1, segments),
          trajectory + HWY_MIN(first + 2, segments), trajectory + HWY_MIN(first + 3, segments)};
}

/// In this function each lane is one axis of the k-DOP, and the tables give the directions of the axes.
void computeBounds(const CapsuleShape& capsule, BoundedReservation& bounded) {
  static constexpr PackArray kX{1, 0, 0, 1, 1};
  static constexpr PackArray kY{0, 0, 1, 0, 0};
  static constexpr PackArray kZ{0, 1, 0, 1, -1};
  static constexpr PackArray kAxisLength{1, 1, 1, 1.415F, 1.415F};
  // Sums are in fixed point, as steps with 16 bits of fraction, so they wrap round just as the bounds do.
  constexpr double kFine = Dop::kStepsPerLength * 65536;
  constexpr std::int16_t kForever = 0x3fff;  // later than any window
  constexpr float kRoundingMargin = 1e-4F;

  const Reservation& reservation = bounded.reservation;
  const WindowKnots knots = knotsOf(bounded.trajectory, reservation.segments, reservation.window);
  const Vec3& origin = knots[0]->position;
  const hn::RebindToSigned<PackTag> whole;
  const auto fine = [&](double value) HWY_ATTR {
    return hn::Set(whole, static_cast<std::int32_t>(static_cast<std::int64_t>(value * kFine)));
  };
  const Pack half = all(capsule.half_spine * reservation.size);
  PackArray low;
  PackArray high;
  for (std::size_t k = 0; k < kLanes; k += kStep) {
    const auto noseAt = [&](const Knot& knot) HWY_ATTR {
      return load(kX, k) * all(knot.facing[0]) + load(kY, k) * all(knot.facing[1]) +
             load(kZ, k) * all(knot.facing[2]);
    };
    // Like the centre, each end of the spine follows a parabola, which stays within the convex hull of its
    // control points.
    Pack last_nose = noseAt(*knots[0]);
    Pack control = last_nose * all(knots[0]->speed * capsule.tick / 2);
    Pack most = hn::Abs(last_nose) * half;
    Pack least = hn::Neg(most);
    for (std::size_t next = 1; next < knots.size(); ++next) {
      const Pack nose = noseAt(*knots[next]);
      const Pack stride = nose * all(knots[next]->speed * capsule.tick / 2);
      const Pack place = control + stride;
      const Pack reach = hn::Abs(nose) * half;
      const Pack control_reach = hn::Abs(nose + last_nose) * half * all(0.5F);
      least = lesser(least, lesser(place - reach, control - control_reach));
      most = greater(most, greater(place + reach, control + control_reach));
      control = place + stride;
      last_nose = nose;
    }
    const Pack margin =
        load(kAxisLength, k) * all(capsule.radius * reservation.size * (1 + kClearance) + kRoundingMargin);
    const auto ones = [&](const PackArray& axis) HWY_ATTR { return hn::ConvertTo(whole, load(axis, k)); };
    const auto start = ones(kX) * fine(origin.x) + ones(kY) * fine(origin.y) + ones(kZ) * fine(origin.z);
    const auto put = [&](Pack extent, PackArray& lengths, std::array<std::int16_t, kLanes>& steps) HWY_ATTR {
      const hn::Rebind<std::int16_t, PackTag> narrow;
      const auto place = start + hn::ConvertTo(whole, extent * all(static_cast<float>(kFine)));
      hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<16>(place)), narrow, &steps[k]);
      hn::StoreU(extent, PackTag(), &lengths[k]);
    };
    put(least - margin, low, bounded.dop.low);
    put(most + margin, high, bounded.dop.high);
  }
  const auto index = static_cast<std::int16_t>(reservation.window);
  bounded.dop.low[Dop::kTimeAxis] = index;
  bounded.dop.high[Dop::kTimeAxis] =
      kWindowSegments * (reservation.window + 1) >= reservation.segments ? kForever : index;
  bounded.low_x = origin.x + low[0];
  bounded.low_z = origin.z + low[1];
  bounded.high_x = origin.x + high[0];
  bounded.high_z = origin.z + high[1];
}

// From here on each lane is a piece of time. These tables give its segment, its middle as a share of that
// segment, and half its duration.
constexpr PackArray kSegment{0, 0, 0, 1, 1, 1, 2, 2};
constexpr PackArray kMiddle{1 / 6.0F, 0.5F, 5 / 6.0F, 1 / 6.0F, 0.5F, 5 / 6.0F, 0.25F, 0.75F};
constexpr PackArray kHalfSpan{1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 0.25F, 0.25F};
/// The share of kClearance that each piece asks for, in the first window and in later ones. It starts small,
/// so that two fish which are as close as they may be can still part.
constexpr std::array<PackArray, 2> kClearanceShare{
    {{0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F, 0.9F, 1}, {1, 1, 1, 1, 1, 1, 1, 1}}};

/// The motion of a capsule during one piece of time. With t from -1 to 1, the centre is at place + slope t +
/// bend t^2, and the nose is nose + turn t.
struct CapsuleMotion {
  Pack3 place, slope, bend, nose, turn;
};

/// Returns the motion, relative to `origin`, in the pieces of time from lane `k` on.
JOSTLE_SIMD_INLINE CapsuleMotion motionOf(const CapsuleShape& capsule, const WindowKnots& knots,
                                          const Vec3& origin, std::size_t k) {
  const auto in_first = load(kSegment, k) == all(0);
  const auto in_last = load(kSegment, k) == all(2);
  const auto bySegment = [&](float first, float second, float last) HWY_ATTR {
    return hn::IfThenElse(in_first, all(first), hn::IfThenElse(in_last, all(last), all(second)));
  };
  const auto noseAt = [&](int end) HWY_ATTR {
    const auto part = [&](int axis) HWY_ATTR {
      return bySegment(knots[end]->facing[axis], knots[end + 1]->facing[axis], knots[end + 2]->facing[axis]);
    };
    return Pack3{part(0), part(1), part(2)};
  };
  const auto startAlong = [&](double Vec3::*axis) HWY_ATTR {
    return bySegment(static_cast<float>(knots[0]->position.*axis - origin.*axis),
                     static_cast<float>(knots[1]->position.*axis - origin.*axis),
                     static_cast<float>(knots[2]->position.*axis - origin.*axis));
  };
  const Pack middle = load(kMiddle, k);
  const Pack span = load(kHalfSpan, k);
  const Pack3 from = noseAt(0);
  const Pack3 to = noseAt(1);
  const Pack3 linear =
      mul(from, bySegment(knots[0]->speed, knots[1]->speed, knots[2]->speed) * all(capsule.tick));
  const Pack3 change =
      sub(mul(to, bySegment(knots[1]->speed, knots[2]->speed, knots[3]->speed) * all(capsule.tick)), linear);
  const Pack3 start{startAlong(&Vec3::x), startAlong(&Vec3::y), startAlong(&Vec3::z)};
  const Pack3 swing = sub(to, from);
  return {add(start, add(mul(linear, middle), mul(change, middle * middle * all(0.5F)))),
          mul(add(linear, mul(change, middle)), span), mul(change, span * span * all(0.5F)),
          add(from, mul(swing, middle)), mul(swing, span)};
}

JOSTLE_SIMD_INLINE Pack within(Pack value, Pack most) { return lesser(greater(value, hn::Neg(most)), most); }

/// Returns false only if the spines stay more than `radius` apart in all of these pieces of time.
JOSTLE_SIMD_INLINE bool mayTouch(const CapsuleMotion& a, Pack half_a, const CapsuleMotion& b, Pack half_b,
                                 Pack radius) {
  // Find the closest points of the two spines, in the middle of each piece. The way between them is the axis.
  const Pack3 apart = sub(a.place, b.place);
  const Pack aa = dot(a.nose, a.nose);
  const Pack bb = dot(b.nose, b.nose);
  const Pack ab = dot(a.nose, b.nose);
  const Pack along_a = dot(a.nose, apart);
  const Pack along_b = dot(b.nose, apart);
  const Pack guess =
      within((ab * along_b - bb * along_a) / (hn::Abs(aa * bb - ab * ab) + all(1e-6F)), half_a);
  const Pack t = within((ab * guess + along_b) * (all(1) / bb), half_b);
  const Pack s = within((ab * t - along_a) * (all(1) / aa), half_a);
  const Pack3 way = sub(add(apart, mul(a.nose, s)), mul(b.nose, t));

  // Project both motions on that axis, and bound the clearance by its two ends and its middle control point.
  const Pack place = dot(apart, way);
  const Pack slope = dot(sub(a.slope, b.slope), way);
  const Pack bend = dot(sub(a.bend, b.bend), way);
  const Pack nose_a = dot(a.nose, way) * half_a;
  const Pack turn_a = dot(a.turn, way) * half_a;
  const Pack nose_b = dot(b.nose, way) * half_b;
  const Pack turn_b = dot(b.turn, way) * half_b;
  const Pack spines_before = hn::Abs(nose_a - turn_a) + hn::Abs(nose_b - turn_b);
  const Pack spines_after = hn::Abs(nose_a + turn_a) + hn::Abs(nose_b + turn_b);
  const Pack ends = place + bend + lesser(hn::Neg(slope) - spines_before, slope - spines_after);
  const Pack control = place - bend - (spines_before + spines_after) * all(0.5F);
  return !hn::AllTrue(PackTag(), lesser(ends, control) > radius * hn::Sqrt(dot(way, way)));
}

/// Searches the grid for a blocker. It gathers the slots whose bounds overlap, and only then runs the narrow
/// phase on them, since two steady loops are quicker than one that the processor cannot predict.
class BlockerSearch {
 public:
  JOSTLE_SIMD_INLINE BlockerSearch(const CapsuleShape& capsule, const BoundedReservation& mine,
                                   const ReservationGrid& others, const Knot* knots, IgnoredKnots ignored)
      : capsule_(capsule), mine_(mine), others_(others), knots_(knots), ignored_(ignored) {}

  JOSTLE_SIMD_INLINE const Reservation* run() {
    const UniformGrid& grid = others_.grid;
    const std::int64_t first_column = grid.column(mine_.low_x - others_.reach);
    const std::int64_t first_row = grid.row(mine_.low_z - others_.reach);
    const auto columns = static_cast<std::uint32_t>(
        HWY_MIN(grid.column(mine_.high_x + others_.reach) - first_column + 1, grid.columns));
    const std::int64_t end_row = HWY_MIN(grid.row(mine_.high_z + others_.reach) + 1, first_row + grid.rows);
    // Where the columns wrap round the edge of the grid, they are scanned as two ranges.
    const std::uint32_t first = grid.cell(first_column, 0);
    const std::uint32_t unwrapped = HWY_MIN(columns, grid.columns - first);
    const Reservation* blocker = scan(first_row, end_row, first, unwrapped);
    return blocker != nullptr || unwrapped == columns ? blocker
                                                      : scan(first_row, end_row, 0, columns - unwrapped);
  }

 private:
  /// The bounds of this many slots are tested together.
  static constexpr std::uint32_t kScanSlots = 3 * DopBlock::kSize;

  /// Returns a bit for each bound in the block that does not overlap that of `mine_`. It reads the signs of
  /// differences, which stay right when the steps wrap round.
  [[nodiscard]] JOSTLE_SIMD_INLINE std::uint64_t misses(const DopBlock& block) const {
    const hn::CappedTag<std::int16_t, DopBlock::kSize> tag;
    std::uint64_t bits = 0;
    for (std::size_t k = 0; k < DopBlock::kSize; k += hn::Lanes(tag)) {
      auto signs = hn::Zero(tag);
      for (int axis = 0; axis < Dop::kAxes; ++axis) {
        signs =
            hn::Or(signs, hn::Or(hn::Set(tag, mine_.dop.high[axis]) - hn::Load(tag, &block.low[axis][k]),
                                 hn::Load(tag, &block.high[axis][k]) - hn::Set(tag, mine_.dop.low[axis])));
      }
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(tag, signs < hn::Zero(tag), bytes.data());
      bits |= std::uint64_t{bytes[0] + 256U * bytes[1]} << k;
    }
    return bits;
  }

  /// The broad phase: returns a blocker from a rectangle of cells, or null.
  const Reservation* scan(std::int64_t first_row, std::int64_t end_row, std::uint32_t column,
                          std::uint32_t columns) {
    constexpr std::uint32_t kSize = DopBlock::kSize;
    std::array<std::uint32_t, std::size_t{2} * kScanSlots> found;
    std::uint32_t count = 0;
    for (std::int64_t row = first_row; row < end_row; ++row) {
      const std::uint32_t cell = others_.grid.cell(column, row);
      const std::uint32_t end = others_.cell_end[cell + columns - 1];
      for (std::uint32_t slot = others_.cell_start[cell]; slot < end;) {
        const std::uint32_t base = slot / kSize * kSize;
        std::uint64_t missed = 0;
        for (std::uint32_t k = 0; k < kScanSlots; k += kSize)
          missed |= misses(others_.dops[HWY_MIN(base + k, end - 1) / kSize]) << k;
        const std::uint32_t next = HWY_MIN(base + kScanSlots, end);
        const std::uint64_t wanted =
            (std::uint64_t{1} << (next - base)) - (std::uint64_t{1} << (slot - base));
        for (std::uint64_t hits = wanted & ~missed; hits != 0; hits &= hits - 1) {
          found[count] = base + static_cast<std::uint32_t>(std::countr_zero(hits));
          const Reservation& theirs = others_.reservations[found[count]];
          count += theirs.first_knot - ignored_.first_knot >= ignored_.count ? 1 : 0;
          prefetchKnots(knots_, theirs);
        }
        if (count > kScanSlots) {
          if (const Reservation* blocker = firstTouching(found.data(), count)) return blocker;
          count = 0;
        }
        slot = next;
      }
    }
    return count == 0 ? nullptr : firstTouching(found.data(), count);
  }

  /// The narrow phase: returns the first reservation in these slots whose capsule may touch, or null.
  const Reservation* firstTouching(const std::uint32_t* slots, std::uint32_t count) const {
    const Reservation& reservation = mine_.reservation;
    const WindowKnots own = knotsOf(mine_.trajectory, reservation.segments, reservation.window);
    const Vec3 origin = own[0]->position;
    // The first motion is that of this window. The second is at rest, for the last window lasts for ever.
    std::array<std::array<CapsuleMotion, 2>, kLanes / kStep> motions;
    for (std::size_t k = 0; k < kLanes; k += kStep) {
      const Knot& last = *own.back();
      const Pack3 none{all(0), all(0), all(0)};
      motions[k / kStep][0] = motionOf(capsule_, own, origin, k);
      motions[k / kStep][1] = {{all(static_cast<float>(last.position.x - origin.x)),
                                all(static_cast<float>(last.position.y - origin.y)),
                                all(static_cast<float>(last.position.z - origin.z))},
                               none,
                               none,
                               {all(last.facing[0]), all(last.facing[1]), all(last.facing[2])},
                               none};
    }
    for (std::uint32_t n = 0; n < count; ++n) {
      const Reservation& theirs = others_.reservations[slots[n]];
      const std::uint32_t window = HWY_MAX(reservation.window, theirs.window);
      const WindowKnots other = knotsOf(knots_ + theirs.first_knot, theirs.segments, window);
      const Pack radius = all(capsule_.radius * (reservation.size + theirs.size));
      for (std::size_t k = 0; k < kLanes; k += kStep) {
        if (mayTouch(motions[k / kStep][window > reservation.window ? 1 : 0],
                     all(capsule_.half_spine * reservation.size), motionOf(capsule_, other, origin, k),
                     all(capsule_.half_spine * theirs.size),
                     radius * (all(1) + all(kClearance) * load(kClearanceShare[window > 0 ? 1 : 0], k))))
          return &theirs;
      }
    }
    return nullptr;
  }

  const CapsuleShape& capsule_;
  const BoundedReservation& mine_;
  const ReservationGrid& others_;
  const Knot* knots_;
  IgnoredKnots ignored_;
};

const Reservation* findBlocker(const CapsuleShape& capsule, const BoundedReservation& mine,
                               const ReservationGrid& others, const Knot* knots, IgnoredKnots ignored) {
  return BlockerSearch(capsule, mine, others, knots, ignored).run();
}

}  // namespace

constexpr CapsuleCcd kCapsuleCcd{computeBounds, findBlocker};

}  // namespace jostle::school::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jostle::school {

const std::vector<CapsuleCcd>& supportedCapsuleCcd() {
  static const std::vector<CapsuleCcd> supported = JOSTLE_SIMD_VERSIONS(kCapsuleCcd);
  return supported;
}

}  // namespace jostle::school
#endif
