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
  /// If it stayed, it could go no further than this straight down.
  double clearance = kInfinity;
  /// True if it may not turn, and could not be slid off a prop on which it could not really stand.
  bool is_perched = false;
};

/// Steps the island until it rests, or gives up at a safe pose after `most_steps`. The result depends on the
/// poses alone, so what has stayed once stays again.
TumbleResult tumble(Island& island, Vec3 up, const TumbleSettings& settings, int most_steps);

/// Knocks an island that is at rest along a level direction, and then the other way. If it topples, it is
/// stepped until it rests again.
TumbleResult::Kind knockOver(Island& island, Vec3 aside, const TumbleSettings& settings, int most_steps);

}  // namespace jostle
