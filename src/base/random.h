// Seeded random numbers that are the same on every platform, unlike the standard distributions.
#pragma once

#include <cstdint>

#include "jostle/math.h"

namespace jostle {

/// Turning by this angle from one sample to the next spreads them evenly over a disc or a sphere.
inline constexpr double kGoldenAngle = 2.399963229728653;

/// SplitMix64 (Steele, Lea and Flood).
class Random {
 public:
  /// Each pair of `stream` and `draw` gives an independent sequence for one seed.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0, std::uint64_t draw = 0)
      : state_(mix(mix(mix(seed + kStride) + stream) + draw)) {}

  std::uint64_t bits() { return mix(state_ += kStride); }
  /// Returns a number from `low` up to but not including `high`.
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
  }
  int below(int count) { return static_cast<int>(bits() % static_cast<std::uint64_t>(count)); }
  bool chance(double share) { return uniform() < share; }

  Vec3 inBall(double radius = 1) {
    while (true) {
      const Vec3 point{uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)};
      if (lengthSq(point) <= 1) return point * radius;
    }
  }
  Vec3 direction() { return normalized(inBall()); }

 private:
  static constexpr std::uint64_t kStride = 0x9e3779b97f4a7c15;
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace jostle
