#pragma once

#include <cstdlib>

namespace jostle::testing {

/// How many seeds a property test tries. Set JOSTLE_EFFORT to a multiplier for a longer hunt.
inline int seeds(int usual) {
  const char* effort = std::getenv("JOSTLE_EFFORT");
  return effort == nullptr ? usual : usual * static_cast<int>(std::strtol(effort, nullptr, 10));
}

}  // namespace jostle::testing
