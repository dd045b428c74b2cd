// Fills a solid with closed, level lanes that do not cross.
#pragma once

#include "school/input/shape_voxels.h"
#include "school/state/shapes.h"

namespace jostle::school {

struct LayerLane {
  Lane lane;
  Vec3 middle;  ///< The lane's points are relative to this.
};

/// Returns at least one lane. Lanes lie one cell apart, both side by side and one above another.
std::vector<LayerLane> traceLanes(const Voxels& voxels);

}  // namespace jostle::school
