// Chooses the course by which a swimmer gets out of the way of traffic.
#pragma once

#include "school/state/fish.h"
#include "school/state/trajectory.h"
#include "school/steering/desired_motion.h"
#include "school/steering/traffic/lookout.h"

namespace jostle::school {

/// Changes the motion that a swimmer desires by as little as keeps it clear of what the lookout sees.
/// `cruise` is the speed by which its sprint is measured.
void evadeTraffic(const Config& config, const Lookout& lookout, double cruise, Fish& fish, const Knot& now,
                  DesiredMotion& desired);

}  // namespace jostle::school
