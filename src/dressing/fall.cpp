#include "dressing/fall.h"

#include "base/safepoint.h"
#include "drag/gesture.h"

namespace jostle {
std::optional<Fall> findFall(const World& world, std::span<const ObjectId> ids,
                             std::span<const ObjectId> ignore) {
  GrabOptions options;
  options.ignore.assign(ignore.begin(), ignore.end());
  options.within = {world.up()};
  Gesture gesture(world, ids, options, kFallSeamGaps);
  const double depth = 2 * dot(world.broadPhase().bounds().extent(), abs(world.up()));
  DragResult result;
  do {
    safepoint();
    result = gesture.move(world.up() * -depth, false);
  } while (result.status == Status::kUnfinished);
  if (result.status == Status::kReached) return {};
  return Fall{gesture.matrixOf({}).translation, std::move(result.touched)};
}

}  // namespace jostle
