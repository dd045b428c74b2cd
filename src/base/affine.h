// 3x3 matrices and affine maps.
#pragma once

#include <array>

#include "base/vec.h"

namespace jostle {

struct Mat3 {
  std::array<Vec3, 3> column = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  friend bool operator==(const Mat3&, const Mat3&) = default;
};

inline constexpr Mat3 kZeroMat3 = {{{{}, {}, {}}}};

inline Mat3 diagonal(Vec3 d) { return {{{{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}}}; }
inline Vec3 operator*(const Mat3& m, Vec3 v) {
  return m.column[0] * v.x + m.column[1] * v.y + m.column[2] * v.z;
}
inline Mat3 operator*(const Mat3& a, const Mat3& b) {
  return {{a * b.column[0], a * b.column[1], a * b.column[2]}};
}
inline Mat3 operator*(const Mat3& m, double s) {
  return {{m.column[0] * s, m.column[1] * s, m.column[2] * s}};
}
inline Mat3 operator+(const Mat3& a, const Mat3& b) {
  return {{a.column[0] + b.column[0], a.column[1] + b.column[1], a.column[2] + b.column[2]}};
}
inline Mat3 operator-(const Mat3& a, const Mat3& b) {
  return {{a.column[0] - b.column[0], a.column[1] - b.column[1], a.column[2] - b.column[2]}};
}
inline Vec3 transposedTimes(const Mat3& m, Vec3 v) {
  return {dot(m.column[0], v), dot(m.column[1], v), dot(m.column[2], v)};
}
inline Mat3 transposed(const Mat3& m) {
  return {{transposedTimes(m, {1, 0, 0}), transposedTimes(m, {0, 1, 0}), transposedTimes(m, {0, 0, 1})}};
}
inline double determinant(const Mat3& m) { return dot(m.column[0], cross(m.column[1], m.column[2])); }
inline Mat3 inverse(const Mat3& m) {
  const auto& [a, b, c] = m.column;
  return transposed({{cross(b, c), cross(c, a), cross(a, b)}}) * (1 / determinant(m));
}
/// The matrix that takes v to cross(axis, v).
inline Mat3 crossing(Vec3 axis) {
  return {{cross(axis, {1, 0, 0}), cross(axis, {0, 1, 0}), cross(axis, {0, 0, 1})}};
}
inline double largestEntry(const Mat3& m) {
  return largest(max(abs(m.column[0]), max(abs(m.column[1]), abs(m.column[2]))));
}

struct Affine {
  Mat3 linear;
  Vec3 translation;
  friend bool operator==(const Affine&, const Affine&) = default;
};

inline Vec3 operator*(const Affine& m, Vec3 point) { return m.linear * point + m.translation; }
inline Affine operator*(const Affine& a, const Affine& b) { return {a.linear * b.linear, a * b.translation}; }
inline Affine shifted(const Affine& m, Vec3 offset) { return {m.linear, m.translation + offset}; }

inline Affine toAffine(const Matrix4& m) {
  const auto column = [&](int k) { return Vec3{m[0][k], m[1][k], m[2][k]}; };
  return {{{column(0), column(1), column(2)}}, column(3)};
}

inline Matrix4 toMatrix(const Affine& m) {
  const auto& [a, b, c] = m.linear.column;
  const Vec3 t = m.translation;
  return {{{a.x, b.x, c.x, t.x}, {a.y, b.y, c.y, t.y}, {a.z, b.z, c.z, t.z}, {0, 0, 0, 1}}};
}

}  // namespace jostle
