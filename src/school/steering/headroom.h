// Keeps swimmers under the artist's water, which may slope, and may step down at its edge or at a hole. The
// swell alone needs none of this, since its troughs are the same everywhere.
#pragma once

#include "school/state/tick.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

/// Makes a swimmer follow the slope of the water, and dive under a step ahead of it. Until it is deep enough
/// to pass, it swims along the step.
void steerUnderSurface(const Config& config, const Knot& now, double time, DesiredMotion& desired);

Aabb boundsOfKnots(Trajectory trajectory);

/// Returns false if a swimmer's trajectory, which starts at `time`, would take it out into the air.
bool staysInWater(const Config& config, Trajectory trajectory, double time);

}  // namespace jostle::school
