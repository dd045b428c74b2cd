// Keeps points a least distance apart, as in dart throwing for Poisson-disk sampling (Cook).
#pragma once

#include "collision/broad_phase.h"

namespace jostle {

class Spacing {
 public:
  explicit Spacing(double distance) : distance_(distance) {}

  [[nodiscard]] bool allows(Vec3 point) const {
    double limit = 0;
    index_.cast(grown({point, point}, distance_), {}, limit, [&](ObjectId k) {
      if (length(points_[k] - point) < distance_) limit = -1;
    });
    return limit == 0;
  }

  void add(Vec3 point) {
    if (distance_ == 0) return;
    index_.insert({static_cast<ObjectId>(points_.size()), {point, point}});
    points_.push_back(point);
  }

 private:
  double distance_;
  std::vector<Vec3> points_;
  BroadPhase index_;
};

}  // namespace jostle
