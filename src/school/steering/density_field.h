// The school as a continuum: how crowded it is about each point, and which way the fish there head.
//
// Reading a field costs the same however dense the school is, and has none of the jitter of reacting to
// single neighbours (Treuille, Cooper and Popovic, "Continuum Crowds").
#pragma once

#include "school/state/tick.h"
#include "school/state/uniform_grid.h"

namespace jostle::school {

class DensityField {
 public:
  /// Each fish counts at its anchor.
  void measure(const Config& config, std::span<const FishProxy> fish, const Aabb& bounds);

  struct DensitySample {
    Vec3 push;     ///< Toward thinner water; about 1 long beside a jam.
    Vec3 heading;  ///< Shorter than 1 where the fish disagree.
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
  template <class Visit>
  void forEachCorner(Vec3 point, const Visit& visit) const;

  UniformGrid grid_;
  std::vector<DensityNode> nodes_;
};

}  // namespace jostle::school
