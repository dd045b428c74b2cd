// Brings a few bodies to rest among a world that stands still.
#pragma once

#include "dressing/fallers.h"

namespace jostle {

inline constexpr double kMaxFriction = 10;

struct Footing {
  double friction = 0;
  bool upright = false;
  /// Objects from this id on are being poured, and have `poured_friction` against each other.
  ObjectId first_poured = std::numeric_limits<ObjectId>::max();
  double poured_friction = 0;
  /// On its way down over those, a body is also drawn away from this point by `spread` times its weight.
  Vec3 source{};
  double spread = 0;
};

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
