// Samples each part of a school's inputs, and stores it on the node. All of this is for the main thread.
//
// Samples follow from the scene, so storing them is no undo step: undoing the edit samples them again.
#pragma once

#include "plugin/school_sources.h"

namespace jostle::maya {

/// Throws InputError if the school's stored keys are damaged or newer.
Tracks tracksOf(SchoolNode& school, SampledPart part);
void storeKeys(const SchoolNode& school, const Tracks& tracks);

/// Keys that are damaged are replaced, and newer ones are refused. It shows progress, and Escape makes it
/// throw Cancelled. Water that cannot be used is stored as its refusal, which the node then reports.
void samplePart(SchoolNode& school, SampledPart part);

}  // namespace jostle::maya
