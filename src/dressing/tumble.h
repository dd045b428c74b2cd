// Brings a few bodies to rest among a world that stands still.
#pragma once

#include "dressing/island_stepper.h"

namespace jostle {

struct TumbleResult {
  enum Kind {
    kStayed,  ///< At rest already, or unable to get any lower. Disregard where the fallers are now.
    kMoved,
    kLost,  ///< Fell past everything.
  };
  Kind kind = kStayed;
  /// The objects that bear the weight, for kStayed.
  std::vector<ObjectId> supports;
};

/// Gives up after `most_steps`, at a safe pose. The outcome depends on the poses alone, so what has stayed
/// once stays again. `heartbeat` is called now and then, and may throw.
TumbleResult tumble(Island& island, Vec3 up, const TumbleSettings& settings, int most_steps,
                    const std::function<void()>& heartbeat);

}  // namespace jostle
