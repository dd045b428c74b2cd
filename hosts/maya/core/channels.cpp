// The formulas are those of the MFnTransform and MFnIkJoint references, transposed.
#include "core/channels.h"

#include "core/algebra.h"

namespace jostle::maya {
namespace {

/// A change of an angle, a shear or a scale factor that is smaller than this is rounding.
constexpr double kRounding = 1e-11;

/// What stands between the translation and the rotation.
Matrix4 jointTurn(const Channels& c) {
  return c.joint ? inverse(scaling(c.joint->inverse_scale)) * fromEuler(c.joint->orient) : kIdentity;
}

Matrix4 ownTurn(const Channels& c) {
  return jointTurn(c) * fromEuler(three(c.values, kRotateX), c.order) * fromEuler(c.rotate_axis);
}

Matrix4 shearOf(const Channels& c) {
  const Vec3 shear = c.joint ? Vec3{} : three(c.values, kShearXY);
  return fromColumns({1, 0, 0}, {shear.x, 1, 0}, {shear.y, shear.z, 1});
}

Vec3 pivotOf(const Channels& c) {
  return three(c.values, kTranslateX) + (c.joint ? Vec3{} : c.rotate_pivot + c.rotate_pivot_translate);
}

void update(Values& values, int first, Vec3 wanted, double noise) {
  for (int k = 0; k < 3; ++k) {
    if (std::abs(at(wanted, k) - values[first + k]) > noise) values[first + k] = at(wanted, k);
  }
}

}  // namespace

Values toValues(const Matrix4& matrix) {
  Values values{};
  for (int k = 0; k < 12; ++k) values[k] = matrix[k % 3][k / 3];
  return values;
}

Matrix4 toMatrix(const Values& values) {
  return fromColumns(three(values, 0), three(values, 3), three(values, 6), three(values, 9));
}

Matrix4 localMatrix(const Channels& c) {
  const Matrix4 turned = withOrigin(ownTurn(c), pivotOf(c));
  const Matrix4 stretch = shearOf(c) * scaling(three(c.values, kScaleX));
  if (c.joint) return turned * stretch;
  return turned * withOrigin(stretch, c.scale_pivot - mapVector(stretch, c.scale_pivot) +
                                          c.scale_pivot_translate - c.rotate_pivot);
}

Matrix4 localFrame(const Channels& c) { return withOrigin(ownTurn(c) * shearOf(c), pivotOf(c)); }

Values valuesFor(const Channels& channels, const Matrix4& frame, Vec3 previous, double noise) {
  const Matrix4 linear = inverse(jointTurn(channels)) * frame;
  const Matrix4 turn = orientation(linear);
  const Matrix4 rest = inverse(turn) * linear;  // upper triangular: the shear times the growth

  Channels next = channels;
  Values& values = next.values;
  update(values, kRotateX, toEuler(turn * inverse(fromEuler(channels.rotate_axis)), channels.order, previous),
         kRounding);
  for (int k = 0; k < 3; ++k) {
    if (std::abs(rest[k][k] - 1) > kRounding) values[kScaleX + k] *= rest[k][k];
  }
  const Vec3 shear{rest[0][1] / rest[1][1], rest[0][2] / rest[2][2], rest[1][2] / rest[2][2]};
  update(values, kShearXY, channels.joint ? shear + three(values, kShearXY) : shear, kRounding);

  const Vec3 wanted = column(frame * inverse(localFrame(channels)) * localMatrix(channels), 3);
  const Vec3 origin = column(localMatrix(next), 3);
  const Vec3 translate = three(values, kTranslateX);
  noise += 1e-14 * (length(wanted) + length(translate)) + kRounding * length(wanted - column(frame, 3));
  update(values, kTranslateX, translate + (wanted - origin), noise);
  return values;
}

std::array<Vec3, 3> gimbalAxes(const Channels& channels) {
  std::array<Vec3, 3> gimbal;
  Matrix4 outer = jointTurn(channels);
  const std::array<int, 3> axes = axesOf(channels.order);
  for (const int k : {axes[2], axes[1], axes[0]}) {
    gimbal[k] = column(outer, k);
    outer = outer * rotation(kAxes[k], channels.values[kRotateX + k]);
  }
  return gimbal;
}

}  // namespace jostle::maya
