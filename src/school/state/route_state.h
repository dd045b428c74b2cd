// What a fish remembers of its way round obstacles and along the path.
#pragma once

#include <cstdint>

namespace jostle::school {

/// The routes that the fish of one tick share.
struct RouteBook {
  [[nodiscard]] std::size_t bytes() const { return 0; }
};

struct RouteState {
  /// Returns whether the fish is steering round something, and so should not leap of its own accord.
  [[nodiscard]] bool isDetouring() const { return following_wall; }

  /// The way that it turns to get round an obstacle: 1 for left, -1 for right, or 0 if it has not chosen.
  std::int8_t wall_side = 0;
  bool following_wall = false;
  std::uint16_t wall_side_age = 0;  ///< Ticks since it last had to turn that way.
  double along_path = 0;            ///< The distance along the guide path that it has reached.
};

}  // namespace jostle::school
