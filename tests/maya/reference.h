// The formulas of Maya's reference pages as they are printed there, for row vectors and one matrix a term.
// They share no code with the plug-in's, and judge it.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <string_view>

#include "core/channels.h"

namespace jostle::maya::reference {

inline constexpr std::array<std::string_view, 6> kOrders{"xyz", "yzx", "zxy", "xzy", "yxz", "zyx"};

inline Matrix4 product(std::initializer_list<Matrix4> terms) {
  Matrix4 result = kIdentity;
  for (const Matrix4& term : terms) {
    Matrix4 next{};
    for (int k = 0; k < 64; ++k) next[k / 16][k / 4 % 4] += result[k / 16][k % 4] * term[k % 4][k / 4 % 4];
    result = next;
  }
  return result;
}

inline Matrix4 shift(Vec3 v, double sign = 1) {
  return {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {sign * v.x, sign * v.y, sign * v.z, 1}}};
}

inline Matrix4 grow(Vec3 v) { return {{{v.x, 0, 0, 0}, {0, v.y, 0, 0}, {0, 0, v.z, 0}, {0, 0, 0, 1}}}; }

inline Matrix4 turn(Vec3 v, RotateOrder order = RotateOrder::kXyz) {
  using std::cos, std::sin;
  const std::array<Matrix4, 3> about{
      {{{{1, 0, 0, 0}, {0, cos(v.x), sin(v.x), 0}, {0, -sin(v.x), cos(v.x), 0}, {0, 0, 0, 1}}},
       {{{cos(v.y), 0, -sin(v.y), 0}, {0, 1, 0, 0}, {sin(v.y), 0, cos(v.y), 0}, {0, 0, 0, 1}}},
       {{{cos(v.z), sin(v.z), 0, 0}, {-sin(v.z), cos(v.z), 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}}}};
  const std::string_view letters = kOrders[static_cast<std::size_t>(order)];
  return product({about[letters[0] - 'x'], about[letters[1] - 'x'], about[letters[2] - 'x']});
}

inline Matrix4 transposed(const Matrix4& m) {
  Matrix4 result{};
  for (int k = 0; k < 16; ++k) result[k / 4][k % 4] = m[k % 4][k / 4];
  return result;
}

/// For column vectors, as the plug-in has it.
inline Matrix4 local(const Channels& c) {
  const Values& v = c.values;
  const Matrix4 s = grow(three(v, kScaleX)), r = turn(three(v, kRotateX), c.order),
                t = shift(three(v, kTranslateX));
  if (c.joint) {
    const Vec3 is = c.joint->inverse_scale;
    return transposed(
        product({s, turn(c.rotate_axis), r, turn(c.joint->orient), grow({1 / is.x, 1 / is.y, 1 / is.z}), t}));
  }
  const Matrix4 shear{{{1, 0, 0, 0}, {v[9], 1, 0, 0}, {v[10], v[11], 1, 0}, {0, 0, 0, 1}}};
  return transposed(product({shift(c.scale_pivot, -1), s, shear, shift(c.scale_pivot),
                             shift(c.scale_pivot_translate), shift(c.rotate_pivot, -1), turn(c.rotate_axis),
                             r, shift(c.rotate_pivot), shift(c.rotate_pivot_translate), t}));
}

inline double difference(const Matrix4& a, const Matrix4& b) {
  double most = 0;
  for (int k = 0; k < 16; ++k) {
    const double apart = std::abs(a[k / 4][k % 4] - b[k / 4][k % 4]);
    if (!(apart <= most)) most = std::isnan(apart) ? HUGE_VAL : apart;
  }
  return most;
}

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_()) / 4294967296.0;
  }
  Vec3 vector(double low, double high) {
    return {between(low, high), between(low, high), between(low, high)};
  }
  bool chance(double share) { return between(0, 1) < share; }

  /// Every term in use, and sometimes mirrored.
  Channels channels() {
    Channels c;
    for (int k = 0; k < 3; ++k) {
      c.values[kTranslateX + k] = between(-5, 5);
      c.values[kRotateX + k] = between(-9, 9);
      c.values[kScaleX + k] = between(0.5, 2) * (chance(0.2) ? -1 : 1);
      c.values[kShearXY + k] = between(-0.5, 0.5);
    }
    c.order = static_cast<RotateOrder>(engine_() % 6);
    for (Vec3* term : {&c.rotate_axis, &c.rotate_pivot, &c.rotate_pivot_translate, &c.scale_pivot,
                       &c.scale_pivot_translate}) {
      *term = vector(-3, 3);
    }
    return c;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace jostle::maya::reference
