// Axis-aligned boxes.
#pragma once

#include "jostle/math.h"

namespace jostle {

/// An axis-aligned bounding box. It is empty by default.
struct Aabb {
  Vec3 low{kInfinity, kInfinity, kInfinity};
  Vec3 high{-kInfinity, -kInfinity, -kInfinity};

  [[nodiscard]] bool empty() const { return low.x > high.x; }
  [[nodiscard]] Vec3 centre() const { return (low + high) * 0.5; }
  [[nodiscard]] Vec3 extent() const { return high - low; }
  void include(Vec3 point) {
    low = min(low, point);
    high = max(high, point);
  }
};

inline Aabb merged(const Aabb& a, const Aabb& b) { return {min(a.low, b.low), max(a.high, b.high)}; }

inline bool intersect(const Aabb& a, const Aabb& b) {
  return largest(max(a.low - b.high, b.low - a.high)) <= 0;
}

inline Aabb grown(const Aabb& box, double margin) {
  const Vec3 all{margin, margin, margin};
  return {box.low - all, box.high + all};
}

inline Aabb transformed(const Aabb& box, const Affine& m) {
  const Vec3 half = box.extent() * 0.5;
  const auto& [a, b, c] = m.linear.column;
  const Vec3 reach = abs(a) * half.x + abs(b) * half.y + abs(c) * half.z;
  const Vec3 centre = m * box.centre();
  return {centre - reach, centre + reach};
}

/// Returns the diagonal of the box as `linear` stretches it, which the manual calls an object's size.
inline double sizeUnder(const Aabb& box, const Mat3& linear) {
  const Vec3 e = box.extent();
  const auto& [a, b, c] = linear.column;
  return std::sqrt(lengthSq(a * e.x) + lengthSq(b * e.y) + lengthSq(c * e.z));
}

}  // namespace jostle
