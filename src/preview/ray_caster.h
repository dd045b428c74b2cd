// Millions of thin rays at a scene that stands still.
//
// castRay sets a general sweep up for every object that a ray meets, which suits the few rays of a gesture.
// Here the work is done once: each object's inverse matrix, and a wide tree over the objects.
#pragma once

#include "collision/probe.h"

namespace jostle {

class RayCaster {
 public:
  /// Asks for every mesh on demand, on this thread. `world` must outlive this, and not change.
  explicit RayCaster(const World& world);

  [[nodiscard]] std::optional<RayHit> first(Vec3 origin, Vec3 direction, double limit,
                                            ObjectId skip = -1) const;
  /// Quicker, since any hit will do.
  [[nodiscard]] bool isBlocked(Vec3 origin, Vec3 direction, double limit, ObjectId skip) const;

 private:
  struct Object {
    ObjectId id;
    Aabb box;  ///< From `centre_`.
    Affine inverse;
    bool flattened;
  };
  struct Branch {
    Lanes3 low, high;
    std::array<std::int32_t, kWidth> child;  ///< A branch's index, or the complement of an object's.
    int count;
  };
  struct Ray;

  std::int32_t build(std::span<Object> objects);
  void open(const Branch& branch, Ray& ray) const;
  void meet(const Object& object, Ray& ray) const;
  [[nodiscard]] std::optional<RayHit> cast(Vec3 origin, Vec3 direction, double limit, ObjectId skip,
                                           bool any) const;

  const World& world_;
  Vec3 centre_;
  std::vector<Object> objects_;
  std::vector<Branch> branches_;
};

}  // namespace jostle
