// A stretch is cut into eight pieces of time, one to a lane. In the middle of each, the nearest points of the
// two spines give a direction. Along it the clearance is at least a quadratic in time, which its three
// control points bound. Any direction gives a safe answer, so none of this needs to be exact.
//
// The file is compiled once for each instruction set. It uses no fused or approximate operation, so that the
// machines of a render farm agree.
#include "school/passing.h"

#include "base/processor.h"

#if defined(__x86_64__) || defined(_M_X64)
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "school/passing.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jostle::school::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t kLanes = 8;
using Lanes = std::array<float, kLanes>;
using Tag = hn::CappedTag<float, kLanes>;
using V = hn::Vec<Tag>;
constexpr std::size_t kStep = hn::MaxLanes(Tag());

struct V3 {
  V x, y, z;
};

HWY_INLINE V all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE V load(const Lanes& lanes, std::size_t k) { return hn::LoadU(Tag(), &lanes[k]); }
HWY_INLINE V3 add(const V3& a, const V3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE V3 sub(const V3& a, const V3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE V3 mul(const V3& a, V s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE V dot(const V3& a, const V3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

using Knots = std::array<const Knot*, kStretchLegs + 1>;

HWY_INLINE Knots knotsOf(const Knot* plan, std::uint32_t legs, std::uint32_t stretch) {
  const std::uint32_t first = kStretchLegs * stretch;
  return {plan + HWY_MIN(first, legs), plan + HWY_MIN(first + 1, legs), plan + HWY_MIN(first + 2, legs),
          plan + HWY_MIN(first + 3, legs)};
}

// Here a lane is one axis of the hull.
void measure(const Build& build, Stretch& stretch) {
  static constexpr Lanes kX{1, 0, 0, 1, 1};
  static constexpr Lanes kY{0, 0, 1, 0, 0};
  static constexpr Lanes kZ{0, 1, 0, 1, -1};
  static constexpr Lanes kScale{1, 1, 1, 1.415F, 1.415F};
  // Steps with 16 bits of fraction, which wrap round as the hull's own do.
  constexpr double kFine = Hull::kStepsPerLength * 65536;
  constexpr std::int16_t kForever = 0x3fff;

  const Claim& claim = stretch.claim;
  const Knots knots = knotsOf(stretch.plan, claim.legs, claim.stretch);
  const Vec3& origin = knots[0]->position;
  const hn::RebindToSigned<Tag> whole;
  const auto fine = [&](double value) HWY_ATTR {
    return hn::Set(whole, static_cast<std::int32_t>(static_cast<std::int64_t>(value * kFine)));
  };
  const V half = all(build.half * claim.size);
  Lanes low;
  Lanes high;
  for (std::size_t k = 0; k < kLanes; k += kStep) {
    const auto noseAt = [&](const Knot& knot) HWY_ATTR {
      return load(kX, k) * all(knot.facing[0]) + load(kY, k) * all(knot.facing[1]) +
             load(kZ, k) * all(knot.facing[2]);
    };
    // The ends of the spine follow parabolas too, which stay within the hull of their control points.
    V last_nose = noseAt(*knots[0]);
    V control = last_nose * all(knots[0]->speed * build.tick / 2);
    V most = hn::Abs(last_nose) * half;
    V least = hn::Neg(most);
    for (std::size_t next = 1; next < knots.size(); ++next) {
      const V nose = noseAt(*knots[next]);
      const V stride = nose * all(knots[next]->speed * build.tick / 2);
      const V place = control + stride;
      const V reach = hn::Abs(nose) * half;
      const V control_reach = hn::Abs(nose + last_nose) * half * all(0.5F);
      least = hn::Min(least, hn::Min(place - reach, control - control_reach));
      most = hn::Max(most, hn::Max(place + reach, control + control_reach));
      control = place + stride;
      last_nose = nose;
    }
    const V margin = load(kScale, k) * all(build.radius * claim.size * (1 + kClearance) + 1e-4F);
    const auto ones = [&](const Lanes& axis) HWY_ATTR { return hn::ConvertTo(whole, load(axis, k)); };
    const auto start = ones(kX) * fine(origin.x) + ones(kY) * fine(origin.y) + ones(kZ) * fine(origin.z);
    const auto put = [&](V extent, Lanes& lengths, std::array<std::int16_t, kLanes>& steps) HWY_ATTR {
      const hn::Rebind<std::int16_t, Tag> narrow;
      const auto place = start + hn::ConvertTo(whole, extent * all(static_cast<float>(kFine)));
      hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<16>(place)), narrow, &steps[k]);
      hn::StoreU(extent, Tag(), &lengths[k]);
    };
    put(least - margin, low, stretch.hull.low);
    put(most + margin, high, stretch.hull.high);
  }
  const auto index = static_cast<std::int16_t>(claim.stretch);
  stretch.hull.low[Hull::kAxes - 1] = index;
  stretch.hull.high[Hull::kAxes - 1] = kStretchLegs * (claim.stretch + 1) >= claim.legs ? kForever : index;
  stretch.low_x = origin.x + low[0];
  stretch.low_z = origin.z + low[1];
  stretch.high_x = origin.x + high[0];
  stretch.high_z = origin.z + high[1];
}

// From here on a lane is a piece of time: its leg, its middle as a share of that leg, and half its span.
constexpr Lanes kLeg{0, 0, 0, 1, 1, 1, 2, 2};
constexpr Lanes kMiddle{1 / 6.0F, 0.5F, 5 / 6.0F, 1 / 6.0F, 0.5F, 5 / 6.0F, 0.25F, 0.75F};
constexpr Lanes kHalfSpan{1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 1 / 6.0F, 0.25F, 0.25F};
/// The share of the clearance that is asked for in the first stretch and in later ones. It grows from little,
/// so that two fish that are as close as they may be can still part.
constexpr std::array<Lanes, 2> kKeep{
    {{0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F, 0.9F, 1}, {1, 1, 1, 1, 1, 1, 1, 1}}};

/// With t from -1 to 1, the centre is at place + slope t + bend t^2, and the nose is nose + turn t.
struct Track {
  V3 place, slope, bend, nose, turn;
};

HWY_INLINE Track trackOf(const Build& build, const Knots& knots, const Vec3& origin, std::size_t k) {
  const auto in_first = load(kLeg, k) == all(0);
  const auto in_last = load(kLeg, k) == all(2);
  const auto byLeg = [&](float first, float second, float last) HWY_ATTR {
    return hn::IfThenElse(in_first, all(first), hn::IfThenElse(in_last, all(last), all(second)));
  };
  const auto noseAt = [&](int end) HWY_ATTR {
    const auto part = [&](int axis) HWY_ATTR {
      return byLeg(knots[end]->facing[axis], knots[end + 1]->facing[axis], knots[end + 2]->facing[axis]);
    };
    return V3{part(0), part(1), part(2)};
  };
  const auto startAlong = [&](double Vec3::*axis) HWY_ATTR {
    return byLeg(static_cast<float>(knots[0]->position.*axis - origin.*axis),
                 static_cast<float>(knots[1]->position.*axis - origin.*axis),
                 static_cast<float>(knots[2]->position.*axis - origin.*axis));
  };
  const V middle = load(kMiddle, k);
  const V span = load(kHalfSpan, k);
  const V3 from = noseAt(0);
  const V3 to = noseAt(1);
  const V3 linear = mul(from, byLeg(knots[0]->speed, knots[1]->speed, knots[2]->speed) * all(build.tick));
  const V3 change =
      sub(mul(to, byLeg(knots[1]->speed, knots[2]->speed, knots[3]->speed) * all(build.tick)), linear);
  const V3 start{startAlong(&Vec3::x), startAlong(&Vec3::y), startAlong(&Vec3::z)};
  const V3 swing = sub(to, from);
  return {add(start, add(mul(linear, middle), mul(change, middle * middle * all(0.5F)))),
          mul(add(linear, mul(change, middle)), span), mul(change, span * span * all(0.5F)),
          add(from, mul(swing, middle)), mul(swing, span)};
}

HWY_INLINE V within(V value, V most) { return hn::Min(hn::Max(value, hn::Neg(most)), most); }

HWY_INLINE bool mayTouch(const Track& a, V half_a, const Track& b, V half_b, V radius) {
  const V3 apart = sub(a.place, b.place);
  const V aa = dot(a.nose, a.nose);
  const V bb = dot(b.nose, b.nose);
  const V ab = dot(a.nose, b.nose);
  const V along_a = dot(a.nose, apart);
  const V along_b = dot(b.nose, apart);
  const V guess = within((ab * along_b - bb * along_a) / (hn::Abs(aa * bb - ab * ab) + all(1e-6F)), half_a);
  const V t = within((ab * guess + along_b) * (all(1) / bb), half_b);
  const V s = within((ab * t - along_a) * (all(1) / aa), half_a);
  const V3 way = sub(add(apart, mul(a.nose, s)), mul(b.nose, t));

  const V place = dot(apart, way);
  const V slope = dot(sub(a.slope, b.slope), way);
  const V bend = dot(sub(a.bend, b.bend), way);
  const V nose_a = dot(a.nose, way) * half_a;
  const V turn_a = dot(a.turn, way) * half_a;
  const V nose_b = dot(b.nose, way) * half_b;
  const V turn_b = dot(b.turn, way) * half_b;
  const V spines_before = hn::Abs(nose_a - turn_a) + hn::Abs(nose_b - turn_b);
  const V spines_after = hn::Abs(nose_a + turn_a) + hn::Abs(nose_b + turn_b);
  const V ends = place + bend + hn::Min(hn::Neg(slope) - spines_before, slope - spines_after);
  const V control = place - bend - (spines_before + spines_after) * all(0.5F);
  return !hn::AllTrue(Tag(), hn::Min(ends, control) > radius * hn::Sqrt(dot(way, way)));
}

/// Gathers the slots whose hulls overlap, and only then tests them: two steady loops are quicker than one
/// that the processor cannot predict.
class Search {
 public:
  HWY_INLINE Search(const Build& build, const Stretch& mine, const Claims& claims, const Knot* knots,
                    Exempt exempt)
      : build_(build), mine_(mine), claims_(claims), knots_(knots), exempt_(exempt) {}

  HWY_INLINE const Claim* run() {
    const Lattice& lattice = claims_.lattice;
    const std::int64_t first_column = lattice.column(mine_.low_x - claims_.reach);
    const std::int64_t first_row = lattice.row(mine_.low_z - claims_.reach);
    const auto columns = static_cast<std::uint32_t>(
        HWY_MIN(lattice.column(mine_.high_x + claims_.reach) - first_column + 1, lattice.columns));
    const std::int64_t end_row =
        HWY_MIN(lattice.row(mine_.high_z + claims_.reach) + 1, first_row + lattice.rows);
    const std::uint32_t first = lattice.cell(first_column, 0);
    const std::uint32_t unwrapped = HWY_MIN(columns, lattice.columns - first);
    const Claim* blocker = scan(first_row, end_row, first, unwrapped);
    return blocker != nullptr || unwrapped == columns ? blocker
                                                      : scan(first_row, end_row, 0, columns - unwrapped);
  }

 private:
  static constexpr std::uint32_t kWindow = 3 * HullBlock::kSize;

  /// A bit for each hull that lies clear of this stretch's.
  [[nodiscard]] HWY_INLINE std::uint64_t misses(const HullBlock& block) const {
    const hn::CappedTag<std::int16_t, HullBlock::kSize> tag;
    std::uint64_t bits = 0;
    for (std::size_t k = 0; k < HullBlock::kSize; k += hn::Lanes(tag)) {
      auto signs = hn::Zero(tag);
      for (int axis = 0; axis < Hull::kAxes; ++axis) {
        signs =
            hn::Or(signs, hn::Or(hn::Set(tag, mine_.hull.high[axis]) - hn::Load(tag, &block.low[axis][k]),
                                 hn::Load(tag, &block.high[axis][k]) - hn::Set(tag, mine_.hull.low[axis])));
      }
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(tag, signs < hn::Zero(tag), bytes.data());
      bits |= std::uint64_t{bytes[0] + 256U * bytes[1]} << k;
    }
    return bits;
  }

  const Claim* scan(std::int64_t first_row, std::int64_t end_row, std::uint32_t column,
                    std::uint32_t columns) {
    constexpr std::uint32_t kSize = HullBlock::kSize;
    std::array<std::uint32_t, std::size_t{2} * kWindow> found;
    std::uint32_t count = 0;
    for (std::int64_t row = first_row; row < end_row; ++row) {
      const std::uint32_t cell = claims_.lattice.cell(column, row);
      const std::uint32_t end = claims_.cell_end[cell + columns - 1];
      for (std::uint32_t slot = claims_.cell_start[cell]; slot < end;) {
        const std::uint32_t base = slot / kSize * kSize;
        std::uint64_t missed = 0;
        for (std::uint32_t k = 0; k < kWindow; k += kSize)
          missed |= misses(claims_.hulls[HWY_MIN(base + k, end - 1) / kSize]) << k;
        const std::uint32_t next = HWY_MIN(base + kWindow, end);
        const std::uint64_t wanted =
            (std::uint64_t{1} << (next - base)) - (std::uint64_t{1} << (slot - base));
        for (std::uint64_t hits = wanted & ~missed; hits != 0; hits &= hits - 1) {
          found[count] = base + static_cast<std::uint32_t>(std::countr_zero(hits));
          const Claim& theirs = claims_.claims[found[count]];
          count += theirs.first_knot - exempt_.first_knot >= exempt_.count ? 1 : 0;
          prefetchKnots(knots_, theirs);
        }
        if (count > kWindow) {
          if (const Claim* blocker = test(found.data(), count)) return blocker;
          count = 0;
        }
        slot = next;
      }
    }
    return count == 0 ? nullptr : test(found.data(), count);
  }

  const Claim* test(const std::uint32_t* slots, std::uint32_t count) const {
    const Claim& claim = mine_.claim;
    const Knots own = knotsOf(mine_.plan, claim.legs, claim.stretch);
    const Vec3 origin = own[0]->position;
    // During its own stretch, and at rest after it.
    std::array<std::array<Track, 2>, kLanes / kStep> tracks;
    for (std::size_t k = 0; k < kLanes; k += kStep) {
      const Knot& last = *own.back();
      const V3 none{all(0), all(0), all(0)};
      tracks[k / kStep][0] = trackOf(build_, own, origin, k);
      tracks[k / kStep][1] = {{all(static_cast<float>(last.position.x - origin.x)),
                               all(static_cast<float>(last.position.y - origin.y)),
                               all(static_cast<float>(last.position.z - origin.z))},
                              none,
                              none,
                              {all(last.facing[0]), all(last.facing[1]), all(last.facing[2])},
                              none};
    }
    for (std::uint32_t n = 0; n < count; ++n) {
      const Claim& theirs = claims_.claims[slots[n]];
      const std::uint32_t stretch = HWY_MAX(claim.stretch, theirs.stretch);
      const Knots other = knotsOf(knots_ + theirs.first_knot, theirs.legs, stretch);
      const V radius = all(build_.radius * (claim.size + theirs.size));
      for (std::size_t k = 0; k < kLanes; k += kStep) {
        if (mayTouch(tracks[k / kStep][stretch > claim.stretch ? 1 : 0], all(build_.half * claim.size),
                     trackOf(build_, other, origin, k), all(build_.half * theirs.size),
                     radius * (all(1) + all(kClearance) * load(kKeep[stretch > 0 ? 1 : 0], k))))
          return &theirs;
      }
    }
    return nullptr;
  }

  const Build& build_;
  const Stretch& mine_;
  const Claims& claims_;
  const Knot* knots_;
  Exempt exempt_;
};

const Claim* findBlocker(const Build& build, const Stretch& mine, const Claims& claims, const Knot* knots,
                         Exempt exempt) {
  return Search(build, mine, claims, knots, exempt).run();
}

}  // namespace

constexpr Passing kPassing{measure, findBlocker};

}  // namespace jostle::school::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jostle::school {

const std::vector<Passing>& supportedPassing() {
  static const std::vector<Passing> supported = [] {
    std::vector<Passing> sets;
#if HWY_TARGETS & HWY_AVX2
    if (hasAvx2()) sets.push_back(N_AVX2::kPassing);
#endif
#if HWY_TARGETS & HWY_SSE4
    if (hasSse4()) sets.push_back(N_SSE4::kPassing);
#endif
    sets.push_back(HWY_STATIC_DISPATCH(kPassing));
    return sets;
  }();
  return supported;
}

}  // namespace jostle::school
#endif
