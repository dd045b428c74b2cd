// A moment on the steady clock by which work should pause.
#pragma once

#include <chrono>
#include <limits>

namespace jostle {

/// It counts in floating point, so that any time budget can be added to it. The default is long past.
using Deadline = std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>>;

inline constexpr Deadline kNever{Deadline::duration(std::numeric_limits<double>::infinity())};

}  // namespace jostle
