// Draws random points on the ground, evenly by area.
#pragma once

#include "base/random.h"
#include "jostle/strewing.h"
#include "scene/world.h"

namespace jostle {

struct GroundPoint {
  ObjectId ground = 0;
  Vec3 point;
  Vec3 normal;  ///< Of unit length, on the side that faces up.
};

/// Samples the parts of some surfaces that the options allow by their ball, slope limit, masks and density.
/// It borrows the world and the options.
class SurfaceSampler {
 public:
  SurfaceSampler(const World& world, std::span<const ObjectId> on, const StrewOptions& options);

  /// Returns the next point, or nothing if the options leave no ground.
  std::optional<GroundPoint> next();
  /// Returns true if ground with this normal is within the slope limit.
  [[nodiscard]] bool allowsSlope(Vec3 normal) const { return dot(normal, world_.up()) >= least_cosine_; }
  /// Returns about how much ground points come from. Masks count toward that, but the density does not.
  [[nodiscard]] double area() const { return totals_.empty() ? 0 : totals_.back(); }

 private:
  struct Surface {
    ObjectId id;
    Affine matrix;  // from the mesh's space to one whose origin is the ball's centre
    std::span<const Vec3> points;
    std::span<const double> shares;  // none without a mask

    [[nodiscard]] Triangle triangle(Corners corners) const;
    [[nodiscard]] Vec3 sharesAt(Corners corners) const;
  };
  struct Face {
    std::uint32_t surface;
    Corners corners;
  };

  void addSurface(ObjectId id);
  void addFace(Corners corners);
  [[nodiscard]] double discRadiusSq(const Triangle& triangle, Vec3 normal) const;
  std::optional<GroundPoint> draw();
  void refill();

  const World& world_;
  const StrewOptions& options_;
  Random random_;
  Vec3 origin_;
  double least_cosine_;
  std::vector<Surface> surfaces_;
  std::vector<Face> faces_;
  std::vector<double> totals_;  // for each face, the sum of the weights up to and including it
  std::vector<GroundPoint> ready_;
  std::size_t draws_each_refill_;
};

}  // namespace jostle
