// Finds a hero's way round the obstacles that hide its mark.
#pragma once

#include "school/steering/cues/agenda.h"
#include "school/steering/routes/route_search.h"

namespace jostle::school {

/// The corners of the way to a mark, from the furthest that is in sight. A mark in sight has none.
struct Detour {
  /// Returns the corners if they lead to this mark, and otherwise none.
  [[nodiscard]] std::span<const Vec3> cornersTo(const Appointment& mark) const {
    return mark.time == mark_time ? corners : std::span<const Vec3>();
  }

  double mark_time = 0;
  std::span<const Vec3> corners;  ///< They belong to the route in the fish's CueState.
};

/// Returns the way from `position` to a mark. It searches only if the fish can see nothing of its old route.
Detour findDetour(const Config& config, RouteSearch& search, Vec3 position, const Appointment& mark,
                  double time, CueState& state);

/// Returns the level length of the way from one point to another by these corners.
double lengthBy(Vec3 from, std::span<const Vec3> corners, Vec3 to);

}  // namespace jostle::school
