// A plan is where a fish will be at each of the next ticks. Between two knots, a "leg", its acceleration
// is constant, so a ballistic arc is exact. Every plan ends at rest, and is taken to stay there for ever.
#pragma once

#include <span>

#include "base/aabb.h"

namespace jostle::school {

struct Knot {
  Vec3 position;
  std::array<float, 3> facing{1, 0, 0};
  float speed = 0;

  [[nodiscard]] Vec3 nose() const { return {facing[0], facing[1], facing[2]}; }
  [[nodiscard]] Vec3 velocity() const { return nose() * speed; }
  void face(Vec3 unit) {
    facing = {static_cast<float>(unit.x), static_cast<float>(unit.y), static_cast<float>(unit.z)};
  }
};

using Plan = std::span<const Knot>;

/// The nose turns by no more than this in one leg, in radians.
inline constexpr double kMaxLegAngle = 0.8;

/// The knot one tick later, for a fish that is then heading along `nose` at `speed`.
inline Knot following(const Knot& from, Vec3 nose, double speed, double tick) {
  Knot to;
  to.face(nose);
  to.speed = static_cast<float>(speed);
  to.position = from.position + (from.velocity() + to.velocity()) * (tick / 2);
  return to;
}

/// A leg, with `share` running from 0 to 1.
struct Leg {
  Leg(Plan plan, std::size_t index, double tick) {
    const Knot& from = plan[std::min(index, plan.size() - 1)];
    const Knot& to = plan[std::min(index + 1, plan.size() - 1)];
    start = from.position;
    linear = from.velocity() * tick;
    square = (to.velocity() - from.velocity()) * (tick / 2);
    first_nose = from.nose();
    last_nose = to.nose();
  }

  [[nodiscard]] Vec3 position(double share) const { return start + (linear + square * share) * share; }
  /// For each tick, not each second.
  [[nodiscard]] Vec3 travel(double share) const { return linear + square * (2 * share); }
  /// A little short of unit length between the ends.
  [[nodiscard]] Vec3 nose(double share) const { return lerp(first_nose, last_nose, share); }

  Vec3 start;
  Vec3 linear;
  Vec3 square;
  Vec3 first_nose;
  Vec3 last_nose;
};

/// A body for avoidance.
struct Capsule {
  Capsule(double size, double width) : half(1.09 * size * (1 - width) / 2), radius(size * width / 2) {}

  double half;  ///< Of its spine, lengthened to make up for the short nose of the sharpest leg.
  double radius;
};

/// The water kept between two bodies, as a share of their joint radius.
inline constexpr double kClearance = 0.15;

/// Tests one fish's plan against others'.
class Passage {
 public:
  /// It is quickest for legs near `first_leg`.
  Passage(Plan plan, std::size_t first_leg, Capsule body, double tick);

  /// Whether the two bodies might touch during any of these legs.
  [[nodiscard]] bool meets(Plan other, Capsule other_body, std::size_t first_leg, std::size_t end_leg) const;

 private:
  using Float4 = std::array<float, 4>;
  [[nodiscard]] Float4 inFrame(float x, float y, float z) const;

  Plan plan_;
  Capsule body_;
  double tick_;
  std::array<Float4, 3> frame_;  // takes x, y and z to forward, upward and sideways
};

}  // namespace jostle::school
