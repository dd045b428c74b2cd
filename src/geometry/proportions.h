// The proportions of a prop: how thick, broad and long it is, whichever way its mesh was modelled.
#pragma once

#include "geometry/mesh_instance.h"

namespace jostle {

/// The sides of a tight box round an instance, from the shortest to the longest.
struct Proportions {
  double thickness = 0;
  double breadth = 0;
  double length = 0;
  /// The unit directions, in the world, in which the thickness and the length are measured.
  Vec3 thin_axis;
  Vec3 long_axis;
};

/// The instance must have triangles.
Proportions proportionsOf(const MeshInstance& instance);

}  // namespace jostle
