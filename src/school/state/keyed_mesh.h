// The private form of a KeyedMesh.
#pragma once

#include <array>
#include <vector>

#include "base/aabb.h"
#include "jostle/direction.h"

namespace jostle {

struct KeyedMeshData {
  std::size_t keys = 0;
  std::size_t points = 0;
  Vec3 origin;  ///< Points are stored as their offsets from this, so that floats serve far from the origin.
  std::vector<std::array<float, 3>> offsets;  ///< Key by key.
  Aabb bounds;                                ///< Holds the offsets of every key.
  std::vector<Corners> triangles;
};

}  // namespace jostle
