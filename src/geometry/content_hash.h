// A hash of a mesh's arrays, by which copies are known without comparing them.
#pragma once

#include "geometry/triangle.h"
#include "jostle/turn_lock.h"

namespace jostle {

class ContentHash {
 public:
  /// With 128 bits, two different meshes never share one by chance.
  using Value = std::array<std::uint64_t, 2>;

  /// Every call must give the same arrays, which are read once in all. This reaches safepoints, and loses no
  /// work at them.
  Value of(std::span<const Vec3> points, std::span<const Corners> triangles);

 private:
  void include(std::uint64_t word);

  TurnLock mutex_{"mesh"};
  std::size_t done_ = 0;  // counts the points, and then the triangles
  Value value_{1, 2};
};

}  // namespace jostle
