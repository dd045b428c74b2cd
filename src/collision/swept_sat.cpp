// Swept separating-axis tests on Google Highway. Each axis narrows the span of time in which two shapes
// can touch; they cannot if no time is left. The file is compiled once for each instruction set.
//
// The times that it finds set the order in which contacts are met, so every set must give the same bits. It
// therefore has no fused multiply-add, and no lane's answer depends on the lanes beside it.
#include "collision/swept_sat.h"

#include <bit>

#include "base/simd.h"
#include "base/tolerances.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/swept_sat.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "base/simd_order.h"

HWY_BEFORE_NAMESPACE();
namespace jostle::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using simd::HWY_NAMESPACE::greater;
using simd::HWY_NAMESPACE::lesser;
using Tag = hn::CappedTag<float, kWidth>;
using V = hn::Vec<Tag>;
constexpr int kStep = static_cast<int>(hn::MaxLanes(Tag()));

struct V3 {
  V x, y, z;
};
using V33 = std::array<V3, 3>;

JOSTLE_SIMD_INLINE V all(float value) { return hn::Set(Tag(), value); }
JOSTLE_SIMD_INLINE V3 all(const Float3& v) { return {all(v[0]), all(v[1]), all(v[2])}; }
JOSTLE_SIMD_INLINE V33 all(const std::array<Float3, 3>& m) { return {all(m[0]), all(m[1]), all(m[2])}; }

/// Loads the lanes from `k` on. With kOne, it loads lane `k` into every place instead.
template <bool kOne = false>
JOSTLE_SIMD_INLINE V load(const Lanes& v, int k) {
  return kOne ? all(v[k]) : hn::LoadU(Tag(), &v[k]);
}
template <bool kOne = false>
JOSTLE_SIMD_INLINE V3 load(const Lanes3& v, int k) {
  return {load<kOne>(v[0], k), load<kOne>(v[1], k), load<kOne>(v[2], k)};
}
template <bool kOne = false>
JOSTLE_SIMD_INLINE V33 load(const std::array<Lanes3, 3>& v, int k) {
  return {load<kOne>(v[0], k), load<kOne>(v[1], k), load<kOne>(v[2], k)};
}
JOSTLE_SIMD_INLINE void store(V v, Lanes& to, int k) { hn::StoreU(v, Tag(), &to[k]); }
JOSTLE_SIMD_INLINE void store(const V3& v, Lanes3& to, int k) {
  store(v.x, to[0], k);
  store(v.y, to[1], k);
  store(v.z, to[2], k);
}

JOSTLE_SIMD_INLINE V3 add(const V3& a, const V3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
JOSTLE_SIMD_INLINE V3 sub(const V3& a, const V3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
JOSTLE_SIMD_INLINE V3 mul(const V3& a, V s) { return {a.x * s, a.y * s, a.z * s}; }
JOSTLE_SIMD_INLINE V dot(const V3& a, const V3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
JOSTLE_SIMD_INLINE V norm1(const V3& v) { return hn::Abs(v.x) + hn::Abs(v.y) + hn::Abs(v.z); }
JOSTLE_SIMD_INLINE V3 cross(const V3& a, const V3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
JOSTLE_SIMD_INLINE V3 times(const V33& m, const V3& v) {
  return {dot({m[0].x, m[1].x, m[2].x}, v), dot({m[0].y, m[1].y, m[2].y}, v),
          dot({m[0].z, m[1].z, m[2].z}, v)};
}
/// Normalises to a little under 1, so that a separation along the result is never overstated. The zero vector
/// stays zero. The processor's quick estimate of 1/sqrt is not used, because Intel's and AMD's differ, and
/// that would change the order in which contacts are found.
JOSTLE_SIMD_INLINE V3 unit(const V3& v) {
  const V square = lesser(dot(v, v) + all(1e-36F), all(3e38F));
  const V3 scaled = mul(v, all(0.995F) / hn::Sqrt(square));
  return mul(scaled, hn::IfThenElseZero(square < all(3e38F), all(1)));
}
/// Returns how far a box reaches along an axis. A triangle's box is flat, and has only two edges.
template <bool kFlat = false>
JOSTLE_SIMD_INLINE V radius(const V33& half, const V3& axis) {
  const V two = hn::Abs(dot(half[0], axis)) + hn::Abs(dot(half[1], axis));
  return kFlat ? two : two + hn::Abs(dot(half[2], axis));
}
/// Returns one over a rate, which stays finite for a rate of zero.
JOSTLE_SIMD_INLINE V slownessOf(V rate) {
  return all(1) / hn::CopySignToAbs(greater(hn::Abs(rate), all(1e-30F)), rate);
}

JOSTLE_SIMD_INLINE unsigned bitsOf(hn::Mask<Tag> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Tag(), mask, bytes.data());
  return bytes[0] & ((1U << static_cast<unsigned>(kStep)) - 1);
}

/// Where a shape lies along an axis, and how far each end moves over the motion.
struct Shadow {
  V low, high, low_change, high_change;
};

/// The span of time in which two shapes may still touch, given the axes that have been tested.
struct Span {
  V enter, exit, margin;
  V drift;  // a bound on the rounding of the speed

  /// Keeps the times at which `start + rate * t` is not positive.
  JOSTLE_SIMD_INLINE void keep(V start, V rate) {
    const V time = start / greater(hn::Abs(rate), all(1e-30F));
    const auto closing = rate < all(0);
    enter = greater(enter, hn::IfThenElseZero(closing, time));
    exit = hn::IfThenElse(closing, exit, lesser(exit, hn::Neg(time)));
  }
  /// Keeps the times at which the two shadows are within the margin of each other.
  JOSTLE_SIMD_INLINE void meet(const Shadow& mover, const Shadow& obstacle) {
    keep(mover.low - obstacle.high - margin, mover.low_change - drift);
    keep(obstacle.low - mover.high - margin, hn::Neg(mover.high_change) - drift);
  }
  /// Keeps the times at which a slide has gone `middle` along an axis, give or take `reach` and the margin.
  JOSTLE_SIMD_INLINE void keepAround(V middle, V reach, V slowness) {
    const V time = middle * slowness;
    const V spread = (reach + margin) * hn::Abs(slowness);
    // If both overflow, the NaN comes first and is passed over.
    enter = greater(time - spread, enter);
    exit = lesser(time + spread, exit);
  }
  /// Does what meet() does for a mover that only slides, in half the work. Call widen() first.
  JOSTLE_SIMD_INLINE void pass(const Shadow& mover, const Shadow& obstacle) {
    const V slowness = slownessOf(mover.low_change);
    const V first = (obstacle.low - mover.high - margin) * slowness;
    const V second = (obstacle.high - mover.low + margin) * slowness;
    enter = greater(enter, lesser(first, second));
    exit = lesser(exit, greater(first, second));
  }
  /// Adds to the margin all the rounding that the speed can cause over the span.
  JOSTLE_SIMD_INLINE void widen() { margin = drift * lesser(exit, all(1e30F)) + margin; }
  [[nodiscard]] JOSTLE_SIMD_INLINE unsigned bits() const { return bitsOf(hn::Not(enter > exit)); }
};

JOSTLE_SIMD_INLINE Span begin(const SatQuery& filter, V slack, V speed) {
  return {all(0), all(filter.limit), all(filter.margin) + slack, speed * all(kFloatSlack)};
}

enum class Role { kStill, kSliding, kDeforming };

template <Role kRole, bool kOne>
struct Boxes {
  static constexpr bool kSlides = kRole == Role::kSliding;
  const BoxLanes& lanes;
  int k;

  [[nodiscard]] JOSTLE_SIMD_INLINE V3 normal(int face) const { return load<kOne>(lanes.normal[face], k); }
  [[nodiscard]] JOSTLE_SIMD_INLINE V slack() const { return load<kOne>(lanes.slack, k); }
  [[nodiscard]] JOSTLE_SIMD_INLINE V speed() const { return norm1(load<kOne>(lanes.velocity, k)); }
  [[nodiscard]] JOSTLE_SIMD_INLINE Shadow shadow(const V3& axis) const {
    const V centre = dot(load<kOne>(lanes.centre, k), axis);
    const V reach = radius(load<kOne>(lanes.half, k), axis);
    const V travel = kRole == Role::kStill ? all(0) : dot(load<kOne>(lanes.velocity, k), axis);
    if constexpr (kRole == Role::kDeforming) {
      // The reach is convex in time, so the straight line between its ends bounds it.
      const V growth = radius(load<kOne>(lanes.half_end, k), axis) - reach;
      return {centre - reach, centre + reach, travel - growth, travel + growth};
    }
    return {centre - reach, centre + reach, travel, travel};
  }
};

template <Role kRole, bool kOne>
struct Triangles {
  static constexpr bool kSlides = kRole == Role::kSliding;
  const TriangleLanes& lanes;
  int k;

  [[nodiscard]] JOSTLE_SIMD_INLINE V3 edge(int from) const {
    return sub(load<kOne>(lanes.corner[(from + 1) % 3], k), load<kOne>(lanes.corner[from], k));
  }
  [[nodiscard]] JOSTLE_SIMD_INLINE V3 normal() const { return load<kOne>(lanes.normal, k); }
  [[nodiscard]] JOSTLE_SIMD_INLINE V slack() const { return load<kOne>(lanes.slack, k); }
  [[nodiscard]] JOSTLE_SIMD_INLINE V speed() const {
    if constexpr (kRole != Role::kDeforming) return norm1(load<kOne>(lanes.velocity[0], k));
    const V33 v = load<kOne>(lanes.velocity, k);
    return greater(norm1(v[0]), greater(norm1(v[1]), norm1(v[2])));
  }
  [[nodiscard]] JOSTLE_SIMD_INLINE Shadow shadow(const V3& axis) const {
    const V a = dot(load<kOne>(lanes.corner[0], k), axis);
    const V b = dot(load<kOne>(lanes.corner[1], k), axis);
    const V c = dot(load<kOne>(lanes.corner[2], k), axis);
    const V low = lesser(a, lesser(b, c));
    const V high = greater(a, greater(b, c));
    const V travel = kRole == Role::kStill ? all(0) : dot(load<kOne>(lanes.velocity[0], k), axis);
    if constexpr (kRole == Role::kDeforming) {
      const V end_a = a + travel;
      const V end_b = b + dot(load<kOne>(lanes.velocity[1], k), axis);
      const V end_c = c + dot(load<kOne>(lanes.velocity[2], k), axis);
      return {low, high, lesser(end_a, lesser(end_b, end_c)) - low,
              greater(end_a, greater(end_b, end_c)) - high};
    }
    return {low, high, travel, travel};
  }
};

template <class Mover, class Obstacle>
struct Pair {
  Mover mover;
  Obstacle obstacle;
  Span span;

  JOSTLE_SIMD_INLINE Pair(Mover a, Obstacle b, const SatQuery& filter)
      : mover(a), obstacle(b), span(begin(filter, a.slack() + b.slack(), a.speed())) {
    if constexpr (Mover::kSlides) span.widen();
  }
  JOSTLE_SIMD_INLINE void test(const V3& axis) {
    if constexpr (Mover::kSlides) {
      span.pass(mover.shadow(axis), obstacle.shadow(axis));
    } else {
      span.meet(mover.shadow(axis), obstacle.shadow(axis));
    }
  }
};

/// Pairs the lanes with the single box, making one of them the mover and the other the obstacle.
template <template <Role, bool> class Many, Role kRole, bool kMoving, class Data>
JOSTLE_SIMD_INLINE auto pairWithBox(const Data& lanes, int k, BoxRef box, const SatQuery& filter) {
  if constexpr (kMoving) {
    return Pair(Many<kRole, false>{lanes, k}, Boxes<Role::kStill, true>{*box.lanes, box.index}, filter);
  } else {
    return Pair(Boxes<kRole, true>{*box.lanes, box.index}, Many<Role::kStill, false>{lanes, k}, filter);
  }
}

template <bool kDeforms, bool kEven>
void placeBoxesAs(const ObbNode& node, const WorkingFrame& frame, BoxLanes& out) {
  const V33 linear = all(frame.linear);
  const V scale = all(frame.scale);
  for (int k = 0; k < kWidth; k += kStep) {
    const V3 centre = mul(load(node.centre, k), scale);
    const V3 half = mul(load(node.half, k), scale);
    const std::array halves{half.x, half.y, half.z};
    const V girth = half.x + half.y + half.z;
    V33 axes;
    V33 edges;
    for (int a = 0; a < 3; ++a) {
      axes[a] = times(linear, load(node.axis[a], k));
      edges[a] = mul(axes[a], halves[a]);
      store(edges[a], out.half[a], k);
      if constexpr (kEven) {
        store(mul(axes[a], all(0.999F * frame.to_unit)), out.normal[a], k);
        store((girth * all(4e-6F) + halves[a]) * all(0.999F / frame.to_unit), out.reach[a], k);
      }
      if constexpr (kDeforms) {
        const V3 change = mul(times(all(frame.change), load(node.axis[a], k)), halves[a]);
        store(add(edges[a], change), out.half_end[a], k);
      }
    }
    if constexpr (kEven) {
      store(dot(half, half) * all(1 / (frame.to_unit * frame.to_unit)), out.size, k);
    } else {
      for (int a = 0; a < 3; ++a) {
        const V3 normal = unit(cross(axes[(a + 1) % 3], axes[(a + 2) % 3]));
        store(normal, out.normal[a], k);
        store(radius(edges, normal), out.reach[a], k);
      }
      store(dot(edges[0], edges[0]) + dot(edges[1], edges[1]) + dot(edges[2], edges[2]), out.size, k);
    }
    const V3 origin = all(frame.origin);
    store(add(times(linear, centre), origin), out.centre, k);
    const V3 velocity = all(frame.velocity);
    store(kDeforms ? add(velocity, times(all(frame.change), centre)) : velocity, out.velocity, k);
    store((norm1(centre) + girth + norm1(origin)) * all(kFloatSlack), out.slack, k);
  }
}

void placeBoxes(const ObbNode& node, const WorkingFrame& frame, bool deforms, BoxLanes& out) {
  out.has_cuts = false;
  if (frame.to_unit > 0) {
    deforms ? placeBoxesAs<true, true>(node, frame, out) : placeBoxesAs<false, true>(node, frame, out);
  } else {
    deforms ? placeBoxesAs<true, false>(node, frame, out) : placeBoxesAs<false, false>(node, frame, out);
  }
}

void placeTriangles(const WorkingFrame& frame, bool deforms, TriangleLanes& triangles) {
  for (int k = 0; k < kWidth; k += kStep) {
    V reach = all(0);
    V33 p;
    store(all(frame.velocity), triangles.velocity[0], k);
    for (int c = 0; c < 3; ++c) {
      const V3 local = mul(load(triangles.corner[c], k), all(frame.scale));
      reach = greater(reach, norm1(local));
      p[c] = add(times(all(frame.linear), local), all(frame.origin));
      store(p[c], triangles.corner[c], k);
      if (deforms) store(add(times(all(frame.change), local), all(frame.velocity)), triangles.velocity[c], k);
    }
    store(unit(cross(sub(p[1], p[0]), sub(p[2], p[0]))), triangles.normal, k);
    store((reach + norm1(all(frame.origin))) * all(kFloatSlack), triangles.slack, k);
  }
}

void boxTriangles(const TriangleLanes& triangles, bool deforms, BoxLanes& out) {
  const V half = all(0.5F);
  const V3 none{all(0), all(0), all(0)};
  out.has_cuts = true;
  for (int k = 0; k < kWidth; k += kStep) {
    const V33 p = load(triangles.corner, k);
    const V33 edges{mul(sub(p[1], p[0]), half), mul(sub(p[2], p[0]), half), none};
    const V3 normal = load(triangles.normal, k);
    for (int a = 0; a < 3; ++a) {
      store(edges[a], out.half[a], k);
      const V3 side = a < 2 ? unit(cross(normal, edges[1 - a])) : normal;
      store(side, out.normal[a], k);
      store(radius<true>(edges, side), out.reach[a], k);
    }
    const V3 diagonal = sub(edges[1], edges[0]);
    const V3 cut = unit(cross(diagonal, normal));
    const V corner = hn::Neg(dot(add(edges[0], edges[1]), cut));
    const V skew = hn::Abs(dot(diagonal, cut));
    const V low = lesser(corner, hn::Neg(skew));
    const V high = greater(corner, skew);
    store(cut, out.cut, k);
    store((high + low) * half, out.cut_middle, k);
    store((high - low) * half, out.cut_reach, k);
    store(mul(add(p[1], p[2]), half), out.centre, k);
    store(dot(edges[0], edges[0]) + dot(edges[1], edges[1]), out.size, k);
    store(load(triangles.slack, k) * all(2), out.slack, k);
    if (deforms) {
      const V33 v = load(triangles.velocity, k);
      for (int a = 0; a < 2; ++a) store(add(edges[a], mul(sub(v[a + 1], v[0]), half)), out.half_end[a], k);
      store(none, out.half_end[2], k);
      store(mul(add(v[1], v[2]), half), out.velocity, k);
    } else {
      store(load(triangles.velocity[0], k), out.velocity, k);
    }
  }
}

void setTravel(const Float3& travel, BoxLanes& boxes) {
  boxes.drift = (std::abs(travel[0]) + std::abs(travel[1]) + std::abs(travel[2])) * kFloatSlack;
  for (int k = 0; k < kWidth; k += kStep) {
    for (int a = 0; a < 3; ++a)
      store(slownessOf(dot(all(travel), load(boxes.normal[a], k))), boxes.slowness[a], k);
    if (boxes.has_cuts) store(slownessOf(dot(all(travel), load(boxes.cut, k))), boxes.slowness[3], k);
  }
}

template <bool kMoving>
struct DeformingBoxes {
  static JOSTLE_SIMD_INLINE Span span(BoxRef many, BoxRef one, bool /*moving*/, const SatQuery& filter) {
    auto pair = pairWithBox<Boxes, Role::kDeforming, kMoving>(*many.lanes, many.index, one, filter);
    for (int face = 0; face < 3; ++face) {
      pair.test(pair.mover.normal(face));
      pair.test(pair.obstacle.normal(face));
    }
    return pair.span;
  }
};

/// Tests the axes of one side's boxes against the other side's. `apart` runs from the mover to the obstacle,
/// and `sign` is 1 if the axes are the obstacle's and otherwise -1.
template <bool kOne, bool kCuts, bool kOtherCuts>
JOSTLE_SIMD_INLINE void keepOnAxes(Span& span, BoxRef own, BoxRef other, const V3& apart, float sign) {
  const BoxLanes& lanes = *own.lanes;
  const int k = own.index;
  const V33 half = load<!kOne>(other.lanes->half, other.index);
  for (int face = 0; face < 3; ++face) {
    const V3 axis = load<kOne>(lanes.normal[face], k);
    span.keepAround(dot(apart, axis), load<kOne>(lanes.reach[face], k) + radius<kOtherCuts>(half, axis),
                    load<kOne>(lanes.slowness[face], k));
  }
  if constexpr (kCuts) {
    const V3 axis = load<kOne>(lanes.cut, k);
    span.keepAround(dot(apart, axis) + load<kOne>(lanes.cut_middle, k) * all(sign),
                    load<kOne>(lanes.cut_reach, k) + radius<kOtherCuts>(half, axis),
                    load<kOne>(lanes.slowness[3], k));
  }
}

/// This is the commonest test of all. It uses what is known of each box along its own normals.
template <bool kManyCuts, bool kOneCuts>
struct SlidingBoxes {
  static JOSTLE_SIMD_INLINE Span span(BoxRef many, BoxRef one, bool moving, const SatQuery& filter) {
    const float sign = moving ? 1 : -1;
    const V3 apart =
        mul(sub(load<true>(one.lanes->centre, one.index), load(many.lanes->centre, many.index)), all(sign));
    const V slack = load(many.lanes->slack, many.index) + load<true>(one.lanes->slack, one.index);
    Span span{all(0), all(filter.limit), all(filter.margin) + slack, all(many.lanes->drift)};
    span.widen();
    keepOnAxes<true, kOneCuts, kManyCuts>(span, one, many, apart, sign);
    keepOnAxes<false, kManyCuts, kOneCuts>(span, many, one, apart, -sign);
    return span;
  }
};

template <class Test>
unsigned testOneBox(BoxLanes& boxes, const BoxLanes& others, unsigned alive, bool moving,
                    const SatQuery& filter) {
  unsigned bits = 0;
  for (int k = 0; k < kWidth; k += kStep) {
    const Span span = Test::span({&boxes, k}, {&others, std::countr_zero(alive)}, moving, filter);
    store(span.enter, boxes.enter, k);
    store(all(static_cast<float>(static_cast<int>(alive))), boxes.met, k);
    bits |= span.bits() << static_cast<unsigned>(k);
  }
  return bits;
}

template <class Test>
unsigned testEachBox(BoxLanes& boxes, const BoxLanes& others, unsigned alive, bool moving,
                     const SatQuery& filter) {
  unsigned bits = 0;
  for (int k = 0; k < kWidth; k += kStep) {
    V enter = all(3e38F);
    V met = all(0);
    for (unsigned rest = alive; rest != 0; rest &= rest - 1) {
      const Span span = Test::span({&boxes, k}, {&others, std::countr_zero(rest)}, moving, filter);
      const auto misses = span.enter > span.exit;
      enter = hn::IfThenElse(misses, enter, lesser(enter, span.enter));
      met = met + hn::IfThenZeroElse(misses, all(static_cast<float>(static_cast<int>(rest & (0 - rest)))));
      store(met, boxes.met, k);
    }
    store(enter, boxes.enter, k);
    bits |= bitsOf(met > all(0)) << static_cast<unsigned>(k);
  }
  return bits;
}

unsigned testBoxes(BoxLanes& boxes, const BoxLanes& others, unsigned alive, bool moving,
                   const SatQuery& filter) {
  // Only one side's triangles are ever boxed at a time, and only such boxes come with more than one alive.
  const auto test = filter.deforms
                        ? moving ? testEachBox<DeformingBoxes<true>> : testEachBox<DeformingBoxes<false>>
                    : boxes.has_cuts  ? testOneBox<SlidingBoxes<true, false>>
                    : others.has_cuts ? testEachBox<SlidingBoxes<false, true>>
                                      : testOneBox<SlidingBoxes<false, false>>;
  return test(boxes, others, alive, moving, filter);
}

template <Role kRole, bool kMoving>
unsigned testTrianglesOnBoxAs(const TriangleLanes& triangles, BoxRef other, const SatQuery& filter) {
  unsigned bits = 0;
  for (int k = 0; k < kWidth; k += kStep) {
    auto pair = pairWithBox<Triangles, kRole, kMoving>(triangles, k, other, filter);
    pair.test(Triangles<Role::kStill, false>{triangles, k}.normal());
    for (int face = 0; face < 3; ++face) pair.test(load<true>(other.lanes->normal[face], other.index));
    bits |= pair.span.bits() << static_cast<unsigned>(k);
  }
  return bits & ((1U << static_cast<unsigned>(triangles.count)) - 1);
}

unsigned testTrianglesOnBox(const TriangleLanes& triangles, BoxRef other, bool moving,
                            const SatQuery& filter) {
  if (filter.deforms) {
    return moving ? testTrianglesOnBoxAs<Role::kDeforming, true>(triangles, other, filter)
                  : testTrianglesOnBoxAs<Role::kDeforming, false>(triangles, other, filter);
  }
  return moving ? testTrianglesOnBoxAs<Role::kSliding, true>(triangles, other, filter)
                : testTrianglesOnBoxAs<Role::kSliding, false>(triangles, other, filter);
}

template <Role kRole, bool kMoving>
unsigned testTrianglesAs(const TriangleLanes& triangles, unsigned alive, const TriangleLanes& others,
                         int index, const SatQuery& filter, Lanes& enter) {
  unsigned bits = 0;
  for (int k = 0; k < triangles.count; k += kStep) {
    Pair pair(Triangles<kRole, !kMoving>{kMoving ? triangles : others, kMoving ? k : index},
              Triangles<Role::kStill, kMoving>{kMoving ? others : triangles, kMoving ? index : k}, filter);
    // A lane that is ruled out stays so, even if its neighbours keep the tests going and one gives it a NaN.
    unsigned mine = alive >> static_cast<unsigned>(k);
    const auto anyLeft = [&]() HWY_ATTR { return (mine &= pair.span.bits()) != 0; };
    const Triangles<Role::kStill, true> one{others, index};
    const Triangles<Role::kStill, false> many{triangles, k};
    const V3 one_normal = one.normal();
    pair.test(one_normal);
    if (!anyLeft()) continue;
    const V3 many_normal = many.normal();
    pair.test(many_normal);
    if (!anyLeft()) continue;
    for (int e = 0; e < 3; ++e) pair.test(unit(cross(one_normal, one.edge(e))));
    if (!anyLeft()) continue;
    for (int e = 0; e < 3; ++e) pair.test(unit(cross(many_normal, many.edge(e))));
    for (int e = 0; e < 3 && anyLeft(); ++e) {
      for (int f = 0; f < 3; ++f) pair.test(unit(cross(one.edge(e), many.edge(f))));
    }
    store(pair.span.enter, enter, k);
    bits |= (mine & pair.span.bits()) << static_cast<unsigned>(k);
  }
  return bits;
}

unsigned testTriangles(const TriangleLanes& triangles, unsigned alive, const TriangleLanes& others, int index,
                       bool moving, const SatQuery& filter, Lanes& enter) {
  const auto test = filter.deforms ? moving ? testTrianglesAs<Role::kDeforming, true>
                                            : testTrianglesAs<Role::kDeforming, false>
                    : moving ? testTrianglesAs<Role::kSliding, true>
                                   : testTrianglesAs<Role::kSliding, false>;
  return test(triangles, alive, others, index, filter, enter);
}

unsigned testBall(BoxLanes& boxes, const Float3& travel, const SatQuery& filter) {
  unsigned bits = 0;
  for (int k = 0; k < kWidth; k += kStep) {
    const Boxes<Role::kStill, false> obstacle{boxes, k};
    Span span = begin(filter, obstacle.slack(), norm1(all(travel)));
    for (int face = 0; face < 3; ++face) {
      const V3 axis = obstacle.normal(face);
      const V rate = dot(all(travel), axis);
      span.meet({all(0), all(0), rate, rate}, obstacle.shadow(axis));
    }
    store(span.enter, boxes.enter, k);
    bits |= span.bits() << static_cast<unsigned>(k);
  }
  return bits;
}

}  // namespace

// Constant data: code here, run at load, would be compiled for instructions that the processor may lack.
constexpr SatKernels kKernels{placeBoxes, placeTriangles,     boxTriangles,  setTravel,
                              testBoxes,  testTrianglesOnBox, testTriangles, testBall};

}  // namespace jostle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jostle {

const std::vector<SatKernels>& supportedSatKernels() {
  static const std::vector<SatKernels> supported = JOSTLE_SIMD_VERSIONS(kKernels);
  return supported;
}

}  // namespace jostle
#endif
