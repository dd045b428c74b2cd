// Reporting the progress of long calls.
#pragma once

#include "jostle/types.h"

namespace jostle {

/// Tells the listener, if there is one, what share of the work is done. Throws Cancelled if it says to stop.
inline void report(const Progress& progress, double share) {
  if (progress && !progress(share)) throw Cancelled();
}

inline double shareOf(std::size_t done, std::size_t total) {
  return static_cast<double>(done) / static_cast<double>(total);
}

}  // namespace jostle
