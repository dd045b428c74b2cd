// What fish remember of their way round obstacles and along the path.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "jostle/math.h"

namespace jostle::school {

/// A line through the free water. Each of its points can be seen from the one before.
struct Route {
  Vec3 goal;
  /// If it is false, no way to the goal was found, and the line ends at the nearest water that was.
  bool arrives = false;
  std::vector<Vec3> points;
  std::vector<double> remaining;  ///< The level length of the line from each point to its end.
  Vec3 mill;                      ///< The centre for a school that mills at the end of the line.
};

/// The routes that the fish of one tick share. A route never changes, so ticks share it too.
struct RouteBook {
  struct Entry {
    std::shared_ptr<const Route> route;
    std::int64_t last_used = 0;  ///< The index of a tick.
  };
  std::vector<Entry> entries;

  /// Counts the routes in full, since this may be the last tick that holds them.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = entries.capacity() * sizeof(Entry);
    for (const Entry& entry : entries) sum += entry.route->points.size() * (sizeof(Vec3) + sizeof(double));
    return sum;
  }
};

/// Says what a fish's waypoint is.
enum class Leg : std::uint8_t {
  kDirect,   ///< It is the goal, and nothing large is in the way.
  kDetour,   ///< It is a point on a route.
  kDeadEnd,  ///< It is as near as the fish can get to a goal that it cannot reach.
};

struct RouteState {
  [[nodiscard]] Vec3 waypoint() const { return {waypoint_xyz[0], waypoint_xyz[1], waypoint_xyz[2]}; }
  void makeFor(Leg kind, Vec3 point) {
    leg = kind;
    waypoint_xyz = {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)};
  }

  double along_path = 0;  ///< The distance along the guide path that it has reached.
  std::array<float, 3> waypoint_xyz{};
  Leg leg = Leg::kDirect;
  /// The way that it is turning from an obstacle: 1 for left, -1 for right, or 0 if it is not.
  std::int8_t turn_side = 0;
  bool swerving : 1 = false;  ///< It is steering round something, and so does not leap of its own accord.
  /// Its own depth is barred, so it makes for the height of the waypoint.
  bool holds_line : 1 = false;
  bool sees_school : 1 = true;  ///< No obstacle hides the centre of the school from it.
  bool must_look : 1 = true;    ///< It looks for its way at the next chance, without waiting for its turn.
};

}  // namespace jostle::school
