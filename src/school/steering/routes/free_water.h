// Questions about the water that the fixed obstacles leave free: how deep it is, and what can be seen in it.
#pragma once

#include "school/state/config.h"

namespace jostle::school {

/// The heights that the centre of a fish can take between one floor and the roof or the surface above it.
struct WaterSpan {
  double low = 0;
  double high = 0;
  /// An odd number of surfaces lie above it, as inside a rock or a tank.
  bool enclosed = false;

  /// Returns the height nearest `height` that is not close to either end.
  [[nodiscard]] double comfortable(double height) const;
  [[nodiscard]] double distanceTo(double height) const {
    return std::max({low - height, height - high, 0.0});
  }
};

/// Returns the radius of the ball that must fit through a gap for a route to lead through it.
double passageRadius(const Config& config);

/// Returns the spans at the place of `point`, from the top down. There are none on land.
std::vector<WaterSpan> spansAt(const Config& config, Vec3 point, double surface);

/// Returns whether an odd number of surfaces lie above a point.
bool isEnclosed(const Config& config, Vec3 point);

/// Returns whether a fish could swim straight from one point to the other. Either may be close to a surface.
bool isInSight(const Config& config, Vec3 from, Vec3 to);

/// Says what is at a place, as far as a probe from above can tell.
enum class Footing : std::uint8_t {
  kLand,
  kOtherWater,  ///< It seems to be inside a rock or outside the fish's tank, but may be just under a roof.
  kWater,
};

/// The place that fish make for when they are sent to a point.
struct Destination {
  Vec3 point;
  Footing footing = Footing::kLand;
};

/// Moves a point up or down into the water, at the depth at which a school would swim there. `enclosed` says
/// whether the fish are.
Destination destinationAt(const Config& config, Vec3 point, double time, bool enclosed);

/// Returns a centre near `point` that leaves a mill of this radius more room from the walls round it.
Vec3 roomyCentre(const Config& config, Vec3 point, double radius);

}  // namespace jostle::school
