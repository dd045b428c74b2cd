// What channels need beyond jostle/math.h, on whole 4x4 matrices. As in the engine, those are for column
// vectors, so each is the transpose of Maya's.
#pragma once

#include "jostle/math.h"

namespace jostle::maya {

inline constexpr std::array<Vec3, 3> kAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// Columns 0 to 2 are the axes, and 3 is the origin.
inline Vec3 column(const Matrix4& m, int k) { return {m[0][k], m[1][k], m[2][k]}; }
inline Matrix4 fromColumns(Vec3 x, Vec3 y, Vec3 z, Vec3 origin = {}) {
  return jostle::toMatrix({{{x, y, z}}, origin});
}
inline Matrix4 withOrigin(const Matrix4& m, Vec3 origin) {
  return jostle::toMatrix({toAffine(m).linear, origin});
}
inline Matrix4 translation(Vec3 by) { return jostle::toMatrix({{}, by}); }
inline Matrix4 scaling(Vec3 by) { return jostle::toMatrix({diagonal(by), {}}); }
inline Matrix4 rotation(Quat q) { return jostle::toMatrix({toMat3(normalized(q)), {}}); }
/// The axis must be of unit length.
inline Matrix4 rotation(Vec3 axis, double angle) { return rotation(fromTurn(axis * angle)); }

inline Vec3 mapVector(const Matrix4& m, Vec3 v) { return toAffine(m).linear * v; }
inline Vec3 mapPoint(const Matrix4& m, Vec3 p) { return toAffine(m) * p; }
inline Matrix4 operator*(const Matrix4& a, const Matrix4& b) {
  return jostle::toMatrix(toAffine(a) * toAffine(b));
}

inline double determinant(const Matrix4& m) { return determinant(toAffine(m).linear); }
inline bool isFlat(const Matrix4& m) {
  return !(std::abs(determinant(m)) >
           1e-9 * length(column(m, 0)) * length(column(m, 1)) * length(column(m, 2)));
}
inline Matrix4 inverse(const Matrix4& m) {
  const Mat3 linear = inverse(toAffine(m).linear);
  return jostle::toMatrix({linear, -(linear * column(m, 3))});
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
