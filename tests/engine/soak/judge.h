// Holds the engine to the interface on one recording. docs/soak.md says what is judged, and how.
#pragma once

#include "performance.h"
#include "verdict.h"

namespace jostle::soak {

/// What is on trial. Tests pass one with a planted fault.
using Engine = std::function<Performance(const Recording&)>;

/// The verdict depends on the recording and the engine alone: each search has random numbers of its own.
Verdict judge(const Recording& recording, const Engine& engine = perform);

}  // namespace jostle::soak
