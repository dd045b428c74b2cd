// The search is the one that the school's own routes come from.
#include "school/steering/cues/detour.h"

namespace jostle::school {
namespace {

/// A route serves a mark that is this near its goal.
constexpr double kSameMark = 0.5;

/// Returns the points of a route from the furthest that is in sight, or none if none is.
std::span<const Vec3> pointsFromSight(const Config& config, const Route& route, Vec3 position) {
  for (std::size_t k = route.points.size(); k-- > 0;) {
    if (isInSight(config, position, route.points[k])) return std::span(route.points).subspan(k);
  }
  return {};
}

}  // namespace

Detour findDetour(const Config& config, RouteSearch& search, Vec3 position, const Appointment& mark,
                  double time, CueState& state) {
  const Destination goal = destinationAt(config, mark.point, time, isEnclosed(config, position));
  if (isInSight(config, position, goal.point)) return {};
  std::span<const Vec3> corners;
  if (state.route && length(state.route->goal - goal.point) < kSameMark)
    corners = pointsFromSight(config, *state.route, position);
  if (corners.empty()) {
    state.route = std::make_shared<const Route>(search.find(position, goal));
    corners = pointsFromSight(config, *state.route, position);
  }
  return {mark.time, state.route->arrives ? corners : std::span<const Vec3>()};
}

double lengthBy(Vec3 from, std::span<const Vec3> corners, Vec3 to) {
  double sum = 0;
  for (const Vec3 corner : corners) {
    sum += length(level(corner - from));
    from = corner;
  }
  return sum + length(level(to - from));
}

}  // namespace jostle::school
