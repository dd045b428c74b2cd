// Steers a swimmer toward an appointment that is too far off to be planned exactly, and back to the school.
#pragma once

#include "school/steering/agenda.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

/// What the swimmers of one tick approach their appointments by.
struct ApproachContext {
  const Config& config;
  const KeyedValues& controls;
  double time;
  Vec3 centre;  ///< The middle of the school, seen from above.
};

/// Bends the motion that a swimmer desires, so that it will be in place for its agenda.
void approach(const ApproachContext& context, const Fish& fish, const Knot& now,
              std::span<const Appointment> agenda, CueState& state, DesiredMotion& desired);

/// Makes a swimmer desire the first segment of a trajectory.
void followPlan(Trajectory plan, DesiredMotion& desired);

}  // namespace jostle::school
