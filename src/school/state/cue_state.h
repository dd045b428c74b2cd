// What a fish remembers of its cues and marks.
#pragma once

#include <cstdint>

namespace jostle::school {

struct CueState {
  std::uint16_t ordered_leaps = 0;  ///< How many of its override's leaps it has made.
};

}  // namespace jostle::school
