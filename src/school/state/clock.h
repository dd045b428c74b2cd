// Converts between times and the ticks that they fall in.
#pragma once

#include <cmath>
#include <cstdint>

namespace jostle::school {

struct TickClock {
  double start = 0;    ///< When tick 0 starts.
  double seconds = 0;  ///< The length of a tick.

  /// Returns the time at which a tick starts.
  [[nodiscard]] double timeOf(std::int64_t index) const {
    return start + static_cast<double>(index) * seconds;
  }
  /// Returns the tick that `time` falls in, which is negative before the start.
  [[nodiscard]] std::int64_t tickAt(double time) const {
    // The division may round either way, so the index is corrected to agree with timeOf.
    const auto index = static_cast<std::int64_t>(std::floor((time - start) / seconds));
    return index + (timeOf(index + 1) <= time ? 1 : 0) - (timeOf(index) > time ? 1 : 0);
  }
};

}  // namespace jostle::school
