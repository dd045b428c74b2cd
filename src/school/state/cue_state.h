// What a fish remembers of its marks, cues and bursts.
#pragma once

#include <array>
#include <cstdint>

#include "school/state/route_state.h"

namespace jostle::school {

struct CueState {
  /// Returns whether the fish has left the water between two times, as far as it remembers.
  [[nodiscard]] bool hasLeapt(double from, double to) const {
    return (exits[0] >= from && exits[0] <= to) || (exits[1] >= from && exits[1] <= to);
  }

  /// The last two times at which it left the water, the later one first.
  std::array<double, 2> exits{-kInfinity, -kInfinity};
  std::shared_ptr<const Route> route;  ///< The way to a mark that obstacles hide.
  std::uint32_t owed_leaps = 0;        ///< How many cues it has missed and has yet to make up for.
  /// The variant of the plan that it claimed in the last tick, or -1 if it made no claim.
  std::int8_t claimed_variant = -1;
  bool under_way = false;  ///< It has left the school for a mark.
  bool returning = false;  ///< It is on its way back to the school from a mark.
  bool hurrying = false;   ///< It is in too much of a hurry for either to leap of its own accord.
};

}  // namespace jostle::school
