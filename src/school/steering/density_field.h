// The school as a continuum: a field of how crowded the water is, and of which way the fish there head.
//
// Reading a field costs the same however dense the school is, and has none of the jitter of reacting to
// single neighbours. The idea is from Treuille, Cooper and Popovic, "Continuum Crowds".
#pragma once

#include "school/state/tick.h"
#include "school/state/uniform_grid.h"

namespace jostle::school {

class DensityField {
 public:
  /// Builds the field afresh. Each fish counts at its anchor, and `bounds` holds all the anchors.
  void measure(const Config& config, std::span<const FishProxy> fish, const Aabb& bounds);

  struct DensitySample {
    Vec3 push;     ///< Points toward thinner water, and is about 1 long beside a jam.
    Vec3 heading;  ///< The mean heading. It is shorter than 1 where fish are few or disagree.
  };
  [[nodiscard]] DensitySample at(Vec3 point) const;

 private:
  struct DensityNode {
    float count = 0;
    float heading_x = 0;
    float heading_z = 0;
    float push_x = 0;
    float push_z = 0;
  };
  /// Calls `visit` with each of the four nodes round a point, and its bilinear weight.
  template <class Visit>
  void forEachCorner(Vec3 point, const Visit& visit) const;

  UniformGrid grid_;
  std::vector<DensityNode> nodes_;
};

}  // namespace jostle::school
