// Conservative advancement for two capsules on parabolas: along the direction between their nearest
// points the clearance is at least a quadratic in time, whose first root says how far it is safe to skip.
#include "school/plan.h"

#include "base/roots.h"
#include "geometry/triangle.h"

namespace jostle::school {
namespace {

constexpr int kMaxSkips = 5;

bool mayTouch(const Leg& a, Capsule body_a, const Leg& b, Capsule body_b) {
  const Vec3 start = a.start - b.start;
  const Vec3 linear = a.linear - b.linear;
  const Vec3 square = a.square - b.square;
  const double radius = body_a.radius + body_b.radius;

  double keep = kClearance * radius;
  double share = 0;
  for (int skip = 0; skip < kMaxSkips; ++skip) {
    const Vec3 apart = start + (linear + square * share) * share;
    const Vec3 u = a.nose(share) * body_a.half;
    const Vec3 v = b.nose(share) * body_b.half;
    const auto [s, t] = nearestOnSegments(apart - u, u * 2, -v, v * 2);
    const Vec3 normal = normalized(apart + u * (2 * s - 1) - v * (2 * t - 1));
    const double spines = std::abs(dot(u, normal)) + std::abs(dot(v, normal));
    const double clearance = dot(apart, normal) - spines - radius;
    if (skip == 0) keep = std::min(keep, 0.9 * clearance);  // two that are already close may still part
    if (clearance <= 0 || (skip > 0 && clearance < 1.05 * keep)) return true;

    const double last_spines =
        std::abs(dot(a.last_nose, normal)) * body_a.half + std::abs(dot(b.last_nose, normal)) * body_b.half;
    const double rate = dot(linear + square * (2 * share), normal) - (last_spines - spines) / (1 - share);
    share += firstRoot(dot(square, normal), rate, clearance - keep);
    if (share >= 1) return false;
  }
  return true;
}

}  // namespace

Passage::Passage(Plan plan, std::size_t first_leg, Capsule body, double tick)
    : plan_(plan), body_(body), tick_(tick) {
  const Vec3 forward = plan[first_leg + 1].nose();
  const Vec3 side = normalized(Vec3{-forward.z, 0, forward.x});
  const Vec3 upward = cross(side, forward);
  for (int k = 0; k < 3; ++k) {
    frame_[k] = {static_cast<float>(at(forward, k)), static_cast<float>(at(upward, k)),
                 static_cast<float>(at(side, k)), 0};
  }
}

Passage::Float4 Passage::inFrame(float x, float y, float z) const {
  Float4 result;
#pragma GCC unroll 1
  for (int k = 0; k < 4; ++k) result[k] = frame_[0][k] * x + frame_[1][k] * y + frame_[2][k] * z;
  return result;
}

// Most neighbours are plainly ahead, above or to one side for a whole leg. The three control points of
// the parabola show that in a few vector operations, and only the rest are advanced.
bool Passage::meets(Plan other, Capsule other_body, std::size_t first_leg, std::size_t end_leg) const {
  struct Relative {
    Float4 place, control, reach;
  };
  const auto my_half = static_cast<float>(body_.half);
  const auto their_half = static_cast<float>(other_body.half);
  const auto radius = static_cast<float>((body_.radius + other_body.radius) * (1 + kClearance));
  const auto half_tick = static_cast<float>(tick_ / 2);
  const auto relative = [&](std::size_t index) {
    const Knot& a = plan_[std::min(index, plan_.size() - 1)];
    const Knot& b = other[std::min(index, other.size() - 1)];
    const Vec3 apart = a.position - b.position;
    const Float4 mine = inFrame(a.facing[0], a.facing[1], a.facing[2]);
    const Float4 theirs = inFrame(b.facing[0], b.facing[1], b.facing[2]);
    Relative r{inFrame(static_cast<float>(apart.x), static_cast<float>(apart.y), static_cast<float>(apart.z)),
               {},
               {}};
#pragma GCC unroll 1
    for (int k = 0; k < 4; ++k) {
      r.control[k] = r.place[k] + (mine[k] * a.speed - theirs[k] * b.speed) * half_tick;
      r.reach[k] = std::abs(mine[k]) * my_half + std::abs(theirs[k]) * their_half + radius;
    }
    return r;
  };

  Relative from = relative(first_leg);
  for (std::size_t leg = first_leg; leg < end_leg; ++leg) {
    const Relative to = relative(leg + 1);
    Float4 spare;
#pragma GCC unroll 1
    for (int k = 0; k < 4; ++k) {
      const float sign = std::copysign(1.0F, from.place[k]);
      const float ends = std::min(sign * from.place[k] - from.reach[k], sign * to.place[k] - to.reach[k]);
      spare[k] = std::min(ends, sign * from.control[k] - (from.reach[k] + to.reach[k]) / 2);
    }
    if (std::max(spare[0], std::max(spare[1], spare[2])) <= 0 &&
        mayTouch({plan_, leg, tick_}, body_, {other, leg, tick_}, other_body)) {
      return true;
    }
    from = to;
  }
  return false;
}

}  // namespace jostle::school
