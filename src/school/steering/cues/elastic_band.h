// Finds a graceful swim that passes through given points at given times, within a fish's limits.
#pragma once

#include <optional>
#include <vector>

#include "school/state/config.h"
#include "school/state/trajectory.h"

namespace jostle::school {

/// A place to be, in seconds from the start of the swim.
struct Waypoint {
  double time;
  Vec3 point;
};

struct BandRequest {
  double time = 0;  ///< When the swim starts.
  double cruise = 0;
  double size = 1;
  std::vector<Waypoint> waypoints;  ///< There is at least one, and they are in order.
  /// If this is set, the last waypoint is the apex of a leap, which would like to have this level speed. The
  /// swim then ends under water, on that leap's parabola.
  std::optional<double> air_speed;
  /// Where the fish goes afterwards, and for how many of the seconds between it can steer.
  std::optional<Waypoint> onward;
  double onward_steering = 0;
  std::span<const Vec3> corners;     ///< Those of a way round the obstacles, to the first waypoint.
  std::optional<Vec3> last_heading;  ///< The heading that the obstacles call for at the last waypoint.

  // These make one swim differ from another through the same waypoints.
  double side = 0;  ///< An early fish swings to the left at 1, to the right at -1, and at 0 as it is heading.
  Vec3 first_pull;  ///< An acceleration that costs no effort, at the start and at the end.
  Vec3 last_pull;
  /// It may still be pulling up for a moment after it leaves the water, and the swim then ends in the air.
  /// That takes less depth and less time.
  bool launches_late = false;
  bool goes_over = false;  ///< It swims over whatever lies in its way, and not just over what is below it.
};

/// Appends the swim to `knots`, with no stop. Returns false if it found none that keeps to the limits.
bool appendElasticBand(const Config& config, const BandRequest& request, std::vector<Knot>& knots);

}  // namespace jostle::school
