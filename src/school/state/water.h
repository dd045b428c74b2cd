// The surface of the water. It is the artist's mesh where there is one. Elsewhere it is the swell: a sum of
// three sine waves that travel at the speeds of waves in deep water. They cross at an angle, so that the
// swell does not look ruled.
#pragma once

#include <array>
#include <memory>

#include "base/aabb.h"
#include "jostle/direction.h"

namespace jostle::school {

class SurfaceBands;

/// The heights between which the surface stays, near one place and for the next few seconds.
struct WaterBand {
  double low = 0;
  double middle = 0;
  double high = 0;
};

/// Any number of threads may read it at once.
class Water {
 public:
  Water() = default;
  /// `direction` is level and of unit length.
  Water(double height, double wavelength, Vec3 direction, double gravity);

  /// Gives the water the artist's mesh, or with null takes that away.
  void setSurface(std::shared_ptr<const SurfaceBands> surface) { surface_ = std::move(surface); }
  [[nodiscard]] bool hasSurface() const { return surface_ != nullptr; }
  /// Returns the artist's mesh as it was given. There must be one.
  [[nodiscard]] const WaterSurface& surface() const;
  /// Returns whether the surface is at y = 0 everywhere and always.
  [[nodiscard]] bool isFlat() const { return crest_ == 0 && !surface_; }

  /// Returns the band over a swimmer at `point`. It is asked for every fish in every tick. At the edge of the
  /// mesh it is the band of the side that the point is on.
  [[nodiscard]] WaterBand bandAt(Vec3 point, double time) const {
    return surface_ ? surfaceBandAt(point, time) : swellBand();
  }
  /// Returns a band that holds those of all the points in a box.
  [[nodiscard]] WaterBand bandOver(const Aabb& box, double time) const {
    return surface_ ? surfaceBandOver(box, time) : swellBand();
  }

  /// Returns heights that the surface never passes over a box. The band of a mesh comes from samples, so
  /// these lie a little outside it.
  [[nodiscard]] WaterBand boundsOver(const Aabb& box, double time) const {
    return surface_ ? surfaceBoundsOver(box, time) : swellBand();
  }
  /// Returns whether the mesh has an edge or a hole over a box, where the surface may step.
  [[nodiscard]] bool hasEdgeOver(const Aabb& box, double time) const;

  [[nodiscard]] double heightAt(Vec3 point, double time) const {
    return isFlat() ? 0 : roughHeightAt(point, time);
  }
  /// Returns whether a point is under water.
  [[nodiscard]] bool covers(Vec3 point, double time) const {
    return point.y < boundsOver({point, point}, time).low || point.y < heightAt(point, time);
  }

  /// Returns a bound on the second derivative, in time, of the swell's height under a moving point. The
  /// point's speed and acceleration are at most those given.
  [[nodiscard]] double mostBend(double speed, double acceleration) const;

 private:
  struct Wave {
    Vec3 number;      // the wave vector, in radians for each unit of length
    double rate = 0;  // radians a second
    double height = 0;
  };

  [[nodiscard]] WaterBand swellBand() const { return {-crest_, 0, crest_}; }
  [[nodiscard]] WaterBand surfaceBandAt(Vec3 point, double time) const;
  [[nodiscard]] WaterBand surfaceBandOver(const Aabb& box, double time) const;
  [[nodiscard]] WaterBand surfaceBoundsOver(const Aabb& box, double time) const;
  [[nodiscard]] double roughHeightAt(Vec3 point, double time) const;

  double crest_ = 0;  // the furthest that the swell ever is from its mean level
  std::array<Wave, 3> waves_;
  std::shared_ptr<const SurfaceBands> surface_;
};

}  // namespace jostle::school
