// From how a fish is moving to the angles of its joints.
#pragma once

#include "jostle/fish_body.h"

namespace jostle::school {

struct Posture {
  double beat = 0;    ///< The phase of the wave along the body, in beats.
  double effort = 0;  ///< Its amplitude: 1 when cruising.
  double curl = 0;    ///< Into a turn to the left: 1 at the sharpest.
  double arch = 0;    ///< Over the top of a leap.
  double twist = 0;
};

Joints jointsOf(const Posture& posture);
/// The index of the nearest of FishBody's poses.
int nearestPose(const Posture& posture);

/// Adds what a fish does in the air, `progress` of the way through its flight. Returns its roll.
double addFlight(Posture& posture, double progress, double flourish);

}  // namespace jostle::school
