// Brings a few bodies to rest among a world that stands still.
#pragma once

#include "dressing/stepper.h"

namespace jostle {

struct Outcome {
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
Outcome tumble(Fallers& fallers, Vec3 up, const Footing& footing, int most_steps,
               const std::function<void()>& heartbeat);

}  // namespace jostle
