// What a school remembers of its shape from tick to tick. The arrays are empty while it has none.
#pragma once

#include <cstdint>
#include <vector>

#include "school/state/route_state.h"

namespace jostle::school {

/// Where a shape is and how it moves, as one body.
struct ShapeBody {
  Vec3 origin;
  Vec3 velocity;
  Vec3 standoff{};  ///< How far from its locator the shape keeps, to be clear of obstacles. It is level.
  /// A shape that travels fast cannot also swirl, since fish on one side would have to swim backward.
  bool travels = false;
  double swirl = 1;   ///< The share of their full speed at which the slots go round.
  double squash = 1;  ///< The share of its height that the water has room for.
};

/// The first few fish are scouts. They are spread all through the shape, and tell it what the water is like.
struct Scout {
  Vec3 position;
  Vec3 to_slot;
  Vec3 drive;         ///< The level way that the route or the path leads it. It is zero at the end of those.
  double height = 0;  ///< The height at which it would swim in the plain school.
  double slope = 0;   ///< The sine of the pitch at which its route leads over or under an obstacle.
  Leg leg = Leg::kDirect;
  bool is_cut_off = false;  ///< An obstacle keeps it from its slot.
};

struct FormationState {
  std::size_t keys = 0;  ///< How many keys have come.
  /// Rises from 0 to 1 as the fish take up a shape, and falls again as they go back to the plain school.
  double grip = 0;
  ShapeBody body;
  std::vector<Scout> scouts;  ///< By id.
  std::vector<std::uint32_t> slot_of_id;
  std::vector<float> laps;  ///< How far round its lane each slot is, from 0 to 1.

  /// Returns the memory that the arrays hold.
  [[nodiscard]] std::size_t bytes() const {
    return scouts.capacity() * sizeof(Scout) + slot_of_id.capacity() * sizeof(std::uint32_t) +
           laps.capacity() * sizeof(float);
  }
};

}  // namespace jostle::school
