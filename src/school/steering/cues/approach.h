// Steers a swimmer toward an appointment that is too far off to be planned exactly, and back to the school.
#pragma once

#include "school/steering/cues/detour.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

/// What the swimmers of one tick approach their appointments by.
struct ApproachContext {
  const Config& config;
  const KeyedValues& controls;
  double time;
  Vec3 centre;  ///< The middle of the school, seen from above.
};

/// Returns the first mark that is in reach, or failing that the first of all, or null if there is none.
const Appointment* markToMakeFor(const ApproachContext& context, const Fish& fish, const Knot& now,
                                 std::span<const Appointment> agenda);
/// Returns whether a fish at `now` could be at a mark in time without a sprint.
bool isInEasyReach(const ApproachContext& context, const Fish& fish, const Knot& now,
                   const Appointment& mark);

/// Returns the speed at which a hero that is early goes straight on.
double waitingSpeed(const ApproachContext& context, const Fish& fish);
/// Returns how far short of a mark that speed would leave a fish at the mark's time, along a level heading. A
/// leap that gains more than this on it would make the fish swing wide, or overshoot and turn back.
double roomBefore(const ApproachContext& context, const Fish& fish, Vec3 position, Vec3 heading,
                  const Appointment& mark);

/// Bends the motion that a swimmer desires, so that it will be in place for its agenda.
void approach(const ApproachContext& context, const Fish& fish, const Knot& now,
              std::span<const Appointment> agenda, const Detour& detour, CueState& state,
              DesiredMotion& desired);

/// Bends the motion that a swimmer desires away from the line that another fish will swim at `theirs`.
void makeWay(const Knot& now, const Knot& theirs, DesiredMotion& desired);

/// Makes a swimmer desire the first segment of a trajectory.
void followPlan(Trajectory plan, DesiredMotion& desired);

}  // namespace jostle::school
