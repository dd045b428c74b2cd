// The surface of the water: a sum of three sine waves that travel at the speeds of waves in deep water. They
// cross at an angle, so that the swell does not look ruled.
#pragma once

#include <array>

#include "jostle/math.h"

namespace jostle::school {

/// The heights between which the surface stays, near one place and for the next few seconds.
struct WaterBand {
  double low = 0;
  double middle = 0;
  double high = 0;
};

class Water {
 public:
  Water() = default;
  /// `direction` is level and of unit length.
  Water(double height, double wavelength, Vec3 direction, double gravity) : crest_(height) {
    struct WaveRecipe {
      double height_share;  // these add up to 1
      double length_share;
      double angle;
    };
    const std::array<WaveRecipe, 3> recipes{{{0.6, 1, 0}, {0.27, 0.61, 0.55}, {0.13, 0.37, -0.8}}};
    const Vec3 side{-direction.z, 0, direction.x};
    for (std::size_t k = 0; k < recipes.size(); ++k) {
      const WaveRecipe& recipe = recipes[k];
      const double number = 2 * kPi / (wavelength * recipe.length_share);
      waves_[k] = {(direction * portable::cos(recipe.angle) + side * portable::sin(recipe.angle)) * number,
                   std::sqrt(gravity * number), height * recipe.height_share};
    }
  }

  /// Returns the furthest that the surface ever is from its mean level.
  [[nodiscard]] double crest() const { return crest_; }

  /// Returns the band over a swimmer at `point`. It is asked for every fish in every tick.
  [[nodiscard]] WaterBand bandAt(Vec3 /*point*/, double /*time*/) const { return {-crest_, 0, crest_}; }

  [[nodiscard]] bool isFlat() const { return crest_ == 0; }
  /// Returns whether a point is under water.
  [[nodiscard]] bool covers(Vec3 point, double time) const {
    return point.y < -crest_ || point.y < heightAt(point, time);
  }

  [[nodiscard]] double heightAt(Vec3 point, double time) const {
    if (crest_ == 0) return 0;
    double sum = 0;
    for (const Wave& wave : waves_)
      sum += wave.height * portable::sin(dot(wave.number, point) - wave.rate * time);
    return sum;
  }

  /// Returns a bound on the second derivative, in time, of the surface's height under a moving point. The
  /// point's speed and acceleration are at most those given.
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
    Vec3 number;      // the wave vector, in radians for each unit of length
    double rate = 0;  // radians a second
    double height = 0;
  };
  double crest_ = 0;
  std::array<Wave, 3> waves_;
};

}  // namespace jostle::school
