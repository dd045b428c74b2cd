// Rotations. A "turn" is a rotation vector: the axis times the angle.
#pragma once

#include "base/affine.h"

namespace jostle {

inline Quat operator*(Quat a, Quat b) {
  const Vec3 u{a.x, a.y, a.z};
  const Vec3 v{b.x, b.y, b.z};
  const Vec3 axis = v * a.w + u * b.w + cross(u, v);
  return {axis.x, axis.y, axis.z, a.w * b.w - dot(u, v)};
}

inline Vec3 operator*(Quat q, Vec3 v) {
  const Vec3 axis{q.x, q.y, q.z};
  const Vec3 twice = 2 * cross(axis, v);
  return v + twice * q.w + cross(axis, twice);
}

inline Quat conjugate(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }

inline Quat normalized(Quat q) {
  const double size = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return {q.x / size, q.y / size, q.z / size, q.w / size};
}

inline Quat fromTurn(Vec3 turn) {
  const double angle = length(turn);
  const Vec3 axis = normalized(turn) * std::sin(angle / 2);
  return {axis.x, axis.y, axis.z, std::cos(angle / 2)};
}

/// The shortest turn that gives `q`.
inline Vec3 toTurn(Quat q) {
  const Vec3 axis = Vec3{q.x, q.y, q.z} * (q.w < 0 ? -1 : 1);
  return normalized(axis) * (2 * std::atan2(length(axis), std::abs(q.w)));
}

inline Mat3 toMat3(Quat q) { return {{q * Vec3{1, 0, 0}, q * Vec3{0, 1, 0}, q * Vec3{0, 0, 1}}}; }

}  // namespace jostle
