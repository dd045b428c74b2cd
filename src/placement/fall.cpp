#include "placement/fall.h"

#include "placement/gesture.h"

namespace jostle {
namespace {

/// Enough to slip past an edge that is exactly flush, and no more.
constexpr double kFallSeamGaps = 1.5;

}  // namespace

std::optional<Fall> findFall(const World& world, std::span<const ObjectId> ids,
                             const std::function<void()>& heartbeat) {
  GrabOptions options;
  options.within = {world.up()};
  Gesture gesture(world, ids, options, kFallSeamGaps);
  const double depth = 2 * dot(world.index().bounds().extent(), abs(world.up()));
  DragResult result;
  do {
    if (heartbeat) heartbeat();
    result = gesture.move(world.up() * -depth, false);
  } while (result.status == Status::kUnfinished);
  if (result.status == Status::kReached) return {};
  return Fall{gesture.matrixOf({}).translation, std::move(result.touched)};
}

}  // namespace jostle
