// What a swimmer would like to do in one tick. Each stage of steering adjusts it in turn.
#pragma once

#include "jostle/math.h"

namespace jostle::school {

/// A swimmer makes for its height at a pitch whose sine is this much for each length, up to a limit.
inline constexpr double kPitchPerLength = 0.16;
inline constexpr double kMaxCruisePitch = 0.3;
/// To reach a mark or to get out of the way, a fish swims at up to this many times its cruising speed.
inline constexpr double kSprint = 2;

struct DesiredMotion {
  Vec3 heading;  ///< It is level, and of unit length.
  double speed = 0;
  double height = 0;   ///< The y at which the fish would swim. It makes for that gently.
  double surface = 0;  ///< The y of the troughs over the fish, which its body stays under.
  /// The sine of a pitch that is added to the one which leads to `height`. To set the pitch outright, set
  /// `height` to the fish's own.
  double slope = 0;
  /// At 0 a fish eases into a turn or a climb, and at 1 it does all that its limits allow in one tick.
  double urgency = 0;
};

}  // namespace jostle::school
