// What a fish remembers of the moving things that it keeps clear of.
#pragma once

#include <cstdint>

namespace jostle::school {

/// Holds the course that a fish took in the last tick to get out of the way, in few bytes. The heading is
/// zero if it needed none.
struct EvasionState {
  std::int8_t heading_x = 0;
  std::int8_t heading_z = 0;
  std::int8_t slope = 0;
  std::uint8_t pace : 5 = 0;
  std::uint8_t keeps_height : 1 = 0;
  std::uint8_t is_wary : 1 = 0;     ///< Traffic is so near that each swim must be tested against it.
  std::uint8_t is_touched : 1 = 0;  ///< A touch that has been reported is not yet over.

  [[nodiscard]] bool isEvading() const { return heading_x != 0 || heading_z != 0; }
};

}  // namespace jostle::school
