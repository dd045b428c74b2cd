// For a host that keeps one scene in step with its own for a long time, and would not compare every object.
#pragma once

#include "jostle/scene.h"

namespace jostle {

/// Ids, in ascending order.
struct SceneChanges {
  std::vector<ObjectId> placed;  ///< These may have moved.
  std::vector<ObjectId> removed;
};

/// Returns what any call or drag has done to a scene since this was last called. The first call returns
/// nothing, and starts the record.
SceneChanges takeChanges(Scene& scene);

/// Changes two of the settings that a scene was made with. Its objects keep their ids and their matrices.
/// No other thread may use the scene meanwhile. Throws InputError if a drag is open.
void reconfigure(Scene& scene, Vec3 up, bool single_precision);

}  // namespace jostle
