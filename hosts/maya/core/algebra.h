// The little vector and matrix arithmetic that channels need. As in the engine, matrices are for column
// vectors, so each is the transpose of Maya's.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "jostle/types.h"

namespace jostle::maya {

inline constexpr double kPi = std::numbers::pi;
inline constexpr std::array<Vec3, 3> kAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, double s) { return {a.x * s, a.y * s, a.z * s}; }
inline double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Vec3 v) { return std::sqrt(dot(v, v)); }
inline Vec3 normalized(Vec3 v) { return length(v) > 0 ? v * (1 / length(v)) : v; }
inline double at(const Vec3& v, int k) { return k == 0 ? v.x : k == 1 ? v.y : v.z; }
inline double& at(Vec3& v, int k) { return k == 0 ? v.x : k == 1 ? v.y : v.z; }

/// Columns 0 to 2 are the axes, and 3 is the origin.
inline Vec3 column(const Matrix4& m, int k) { return {m[0][k], m[1][k], m[2][k]}; }
inline Matrix4 fromColumns(Vec3 x, Vec3 y, Vec3 z, Vec3 origin = {}) {
  return {{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}, {0, 0, 0, 1}}};
}
inline Matrix4 withOrigin(const Matrix4& m, Vec3 origin) {
  return fromColumns(column(m, 0), column(m, 1), column(m, 2), origin);
}
inline Matrix4 translation(Vec3 by) { return withOrigin(kIdentity, by); }
inline Matrix4 scaling(Vec3 by) { return fromColumns({by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}); }

inline Vec3 mapVector(const Matrix4& m, Vec3 v) {
  return column(m, 0) * v.x + column(m, 1) * v.y + column(m, 2) * v.z;
}
inline Vec3 mapPoint(const Matrix4& m, Vec3 p) { return mapVector(m, p) + column(m, 3); }
inline Matrix4 operator*(const Matrix4& a, const Matrix4& b) {
  return fromColumns(mapVector(a, column(b, 0)), mapVector(a, column(b, 1)), mapVector(a, column(b, 2)),
                     mapPoint(a, column(b, 3)));
}

inline double determinant(const Matrix4& m) { return dot(column(m, 0), cross(column(m, 1), column(m, 2))); }
inline bool isFlat(const Matrix4& m) {
  return !(std::abs(determinant(m)) >
           1e-9 * length(column(m, 0)) * length(column(m, 1)) * length(column(m, 2)));
}
inline Matrix4 inverse(const Matrix4& m) {
  Matrix4 result = kIdentity;
  for (int k = 0; k < 3; ++k) {
    const Vec3 row = cross(column(m, (k + 1) % 3), column(m, (k + 2) % 3)) * (1 / determinant(m));
    result[k] = {row.x, row.y, row.z, -dot(row, column(m, 3))};
  }
  return result;
}

/// About an axis of unit length.
inline Matrix4 rotation(Vec3 axis, double angle) {
  const auto turned = [&](Vec3 v) {
    const Vec3 along = axis * dot(axis, v);
    return along + (v - along) * std::cos(angle) + cross(axis, v) * std::sin(angle);
  };
  return fromColumns(turned(kAxes[0]), turned(kAxes[1]), turned(kAxes[2]));
}
inline Matrix4 rotation(Quat q) {
  const Vec3 axis{q.x, q.y, q.z};
  return rotation(normalized(axis), 2 * std::atan2(length(axis), q.w));
}

/// The rotation that keeps the direction of X and the plane of X and Y, as Maya's shear does.
inline Matrix4 orientation(const Matrix4& m) {
  const Vec3 x = normalized(column(m, 0));
  const Vec3 z = normalized(cross(x, column(m, 1)));
  return z == Vec3{} ? kIdentity : fromColumns(x, cross(z, x), z);
}

/// The angle that differs from `angle` by whole turns and is nearest to `previous`.
inline double unwrapped(double angle, double previous) {
  return angle + 2 * kPi * std::round((previous - angle) / (2 * kPi));
}

}  // namespace jostle::maya
