// The shape of one leap. It is planned whole: the run-up under water, a ballistic flight with an optional
// glide, the dive and the recovery. The fish takes its aim during the run-up, so nothing that happens later
// can bend the leap.
#pragma once

#include <optional>
#include <vector>

#include "school/state/config.h"
#include "school/state/trajectory.h"

namespace jostle::school {

inline constexpr double kUsualRiseSeconds = 0.7;
inline constexpr double kLongestRiseSeconds = 1.7;
inline constexpr double kLongestRunUpSeconds = 2.9;
inline constexpr double kRecoverySeconds = 0.33;

struct LeapRequest {
  double time = 0;    ///< When the leap starts.
  double speed = 0;   ///< The level speed in the air.
  double height = 0;  ///< The height of the apex above the water under it.
  double turn = 0;    ///< The yaw to turn through during the run-up.
  double glide = 0;   ///< Seconds of gliding after the apex.
  double skim = 0.3;  ///< The share of its height that is left at the end of the glide.
  double veer = 0;    ///< The yaw to turn through during the glide.
  /// The speed that the fish slows to after it lands, if the leap is faster.
  double cruise = kInfinity;
  double size = 1;  ///< The size of the fish.
  /// The time at which the fish's centre must leave the water. Without one, it leaves as soon as it can.
  std::optional<double> exit{};
};

/// When the fish leaves the water and when it lands, in ticks from the start of the leap.
struct AirTime {
  double take_off = 0;
  double landing = 0;
};

/// Returns the time from the surface to the apex.
inline double climbSeconds(const Config& config, double height) {
  return std::sqrt(2 * height / config.gravity);
}

/// Returns the longest that a leap of this height may last. No plan reads the water further ahead.
double longestLeapSeconds(const Config& config, double height);

/// Returns the level speed that a leap is flown at. Too slow a leap would flip over at the top.
double airSpeedOf(const Config& config, const LeapRequest& request);

/// These return the time that a fish takes to reach the speed of its leap from another, and to slow again.
double sprintSeconds(const Config& config, double from, double to);
double slowingSeconds(const Config& config, double from, double to);

/// Puts in `knots` the trajectory of a leap that starts at `now`. Returns nothing if none can start there, or
/// if its exit is too soon or more than kLongestRunUpSeconds ahead.
std::optional<AirTime> planLeapArc(const Config& config, const Knot& now, const LeapRequest& request,
                                   std::vector<Knot>& knots);

/// Completes a leap from the caller's own run-up, which starts at the request's time. The last of `knots` is
/// under water and rising, and the flight is ballistic from there.
std::optional<AirTime> finishLeapArc(const Config& config, const LeapRequest& request,
                                     std::vector<Knot>& knots);

}  // namespace jostle::school
