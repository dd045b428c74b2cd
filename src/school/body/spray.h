// The droplets, rings and crowns of a splash. They follow from it in closed form, so none is ever stored.
#pragma once

#include "school/state/tick.h"

namespace jostle::school {

/// The points of a DripPath are at these shares of its seconds. They are closest where a glider levels out.
inline constexpr std::array<double, 4> kDripPathShares{0.14, 0.36, 0.65, 1};

/// Returns for how long a fish drips, given how long it is in the air.
double dripSeconds(const Config& config, const SurfaceCrossing& exit, double air_seconds);

/// Gives an exit its drip path. `position` takes a number of seconds after the exit.
template <class Position>
void traceDripPath(const Config& config, SurfaceCrossing& exit, double air_seconds,
                   const Position& position) {
  DripPath& path = exit.drip_path;
  path.seconds = static_cast<float>(dripSeconds(config, exit, air_seconds));
  for (std::size_t k = 0; k < path.offsets.size(); ++k) {
    const Vec3 offset = position(kDripPathShares[k] * path.seconds) - exit.splash.position;
    path.offsets[k] = {static_cast<float>(offset.x), static_cast<float>(offset.y),
                       static_cast<float>(offset.z)};
  }
}

/// Returns the seconds after which nothing of a splash shows.
double sprayLife(const Config& config, const SurfaceCrossing& crossing);
/// Returns a bound on that for a fish of some size, at any speed, whose leaps have this height and air time.
double longestSprayLife(const Config& config, double size, double height, double air_seconds);

/// Returns what shows of some splashes at `time`, in world space.
Spray sprayOf(const Config& config, std::span<const SurfaceCrossing> crossings, double time);

}  // namespace jostle::school
