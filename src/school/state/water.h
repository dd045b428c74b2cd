#pragma once

#include <array>

#include "jostle/math.h"

namespace jostle::school {

/// Three deep-water waves that cross at an angle, so that the swell does not look ruled.
class Water {
 public:
  Water() = default;
  /// `direction` is level and of unit length.
  Water(double height, double wavelength, Vec3 direction, double gravity) : crest_(height) {
    const Vec3 side{-direction.z, 0, direction.x};
    const std::array<Vec3, 3> recipe{
        {{0.6, 1, 0}, {0.27, 0.61, 0.55}, {0.13, 0.37, -0.8}}};  // share, length, angle
    for (std::size_t k = 0; k < 3; ++k) {
      const double number = 2 * kPi / (wavelength * recipe[k].y);
      waves_[k] = {(direction * std::cos(recipe[k].z) + side * std::sin(recipe[k].z)) * number,
                   std::sqrt(gravity * number), height * recipe[k].x};
    }
  }

  /// The surface is never further than this from the mean level.
  [[nodiscard]] double crest() const { return crest_; }

  [[nodiscard]] double heightAt(Vec3 point, double time) const {
    if (crest_ == 0) return 0;
    double sum = 0;
    for (const Wave& wave : waves_) sum += wave.height * std::sin(dot(wave.number, point) - wave.rate * time);
    return sum;
  }

  /// A bound on the second derivative, in time, of the height under a point that moves no faster than this.
  [[nodiscard]] double mostBend(double speed, double acceleration) const {
    if (crest_ == 0) return 0;
    double sum = 0;
    for (const Wave& wave : waves_) {
      const double rate = length(wave.number) * speed + wave.rate;
      sum += wave.height * (rate * rate + length(wave.number) * acceleration);
    }
    return sum;
  }

 private:
  struct Wave {
    Vec3 number;
    double rate = 0;
    double height = 0;
  };
  double crest_ = 0;
  std::array<Wave, 3> waves_;
};

}  // namespace jostle::school
