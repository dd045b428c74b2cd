// The shape of one leap. It is planned whole: a dip if the fish is too shallow, the rise, a ballistic flight
// with an optional glide, the dive and the recovery. The fish takes its aim during the rise and keeps that
// heading, so nothing that happens later can bend the leap.
#pragma once

#include <optional>
#include <vector>

#include "school/state/config.h"
#include "school/state/trajectory.h"

namespace jostle::school {

inline constexpr double kLongestDipSeconds = 1.2;
inline constexpr double kUsualRiseSeconds = 0.7;
inline constexpr double kLongestRiseSeconds = 1.7;
inline constexpr double kRecoverySeconds = 0.33;

struct LeapRequest {
  double time;    ///< When the leap starts.
  double speed;   ///< The level speed in the air.
  double height;  ///< The height of the apex above the water.
  double turn;    ///< The yaw to turn through during the rise.
  double glide;   ///< Seconds of gliding after the apex.
};

/// When the fish leaves the water and when it lands, in ticks from the start of the leap.
struct AirTime {
  double take_off = 0;
  double landing = 0;
};

/// Puts in `knots` the trajectory of a leap that starts at `now`. Returns nothing if none can start there.
std::optional<AirTime> planLeapArc(const Config& config, const Knot& now, const LeapRequest& request,
                                   std::vector<Knot>& knots);

}  // namespace jostle::school
