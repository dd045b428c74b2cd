// A Maya transform's channels: from them to a matrix, and back. Centimetres and radians.
#pragma once

#include <optional>

#include "core/euler.h"

namespace jostle::maya {

/// The channels that Jostle writes, in threes. For a USD prim: the columns of its world matrix.
using Values = std::array<double, 12>;
inline constexpr int kTranslateX = 0, kRotateX = 3, kScaleX = 6, kShearXY = 9;
inline constexpr std::array<const char*, 12> kChannelNames{
    "translateX", "translateY", "translateZ", "rotateX", "rotateY", "rotateZ",
    "scaleX",     "scaleY",     "scaleZ",     "shearXY", "shearXZ", "shearYZ"};

inline Vec3 three(const Values& values, int first) {
  return {values[first], values[first + 1], values[first + 2]};
}
Values toValues(const Matrix4& matrix);
Matrix4 toMatrix(const Values& values);

struct Joint {
  Vec3 orient;
  /// The parent joint's scale, if the joint compensates for it.
  Vec3 inverse_scale{1, 1, 1};
};

struct Channels {
  Values values{0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0};
  RotateOrder order = RotateOrder::kXyz;
  Vec3 rotate_axis{};
  Vec3 rotate_pivot{};
  Vec3 rotate_pivot_translate{};
  Vec3 scale_pivot{};
  Vec3 scale_pivot_translate{};
  /// A joint has neither pivots nor shear.
  std::optional<Joint> joint{};
};

Matrix4 localMatrix(const Channels& channels);

/// The local matrix without its scale, and with its origin at the rotate pivot. Unlike the local matrix it
/// is never flat or mirrored, so it can always be read back.
Matrix4 localFrame(const Channels& channels);

/// The values that carry the node from its own local frame to this one, with its pivots kept. A channel that
/// need not change keeps its bits. The angles are the nearest to `previous`. `noise` is the rounding error
/// of the frame's origin.
Values valuesFor(const Channels& channels, const Matrix4& frame, Vec3 previous, double noise = 0);

/// What each rotate channel turns the node about, in its parent's space.
std::array<Vec3, 3> gimbalAxes(const Channels& channels);

}  // namespace jostle::maya
