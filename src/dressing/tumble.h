// Tumbling: brings one island to rest.
#pragma once

#include "dressing/island_stepper.h"

namespace jostle {

struct TumbleResult {
  enum Kind {
    kStayed,  ///< It was at rest, or could get no lower. The caller must disregard where the island is now.
    kMoved,
    kLost,  ///< It fell past everything.
  };
  Kind kind = kStayed;
  /// If it stayed, these are the objects that bear its weight.
  std::vector<ObjectId> supports;
};

/// Steps the island until it rests, or gives up at a safe pose after `most_steps`. The result depends on the
/// poses alone, so what has stayed once stays again. `heartbeat` is called now and then, and may throw.
TumbleResult tumble(Island& island, Vec3 up, const TumbleSettings& settings, int most_steps,
                    const std::function<void()>& heartbeat);

}  // namespace jostle
