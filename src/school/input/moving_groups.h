// Joins the obstacles that move as one. A host gives a boat part by part, and fish would otherwise have to
// look at each of its hundreds of parts in turn.
#pragma once

#include "jostle/mesh.h"
#include "school/state/keyed_pose.h"

namespace jostle::school {

/// A mesh that has a triangle, and its motion in school space.
struct MovingPart {
  Mesh mesh;
  KeyedPose pose;
};

/// Returns the parts with each group that moves as one made into one mesh. A short list is left as it is.
std::vector<MovingPart> joinedInGroups(std::vector<MovingPart> parts);

}  // namespace jostle::school
