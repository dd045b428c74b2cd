// Traffic is whatever moves through a school and does not give way: moving obstacles, and other schools.
#pragma once

#include "school/state/tick.h"
#include "school/state/workers.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

class Traffic {
 public:
  explicit Traffic(const Config& config) : config_(config) {}

  /// Gets ready for a tick whose fish have been moved on.
  void prepare(const Tick& /*tick*/, Workers& /*workers*/) {}
  [[nodiscard]] bool empty() const { return true; }

  /// Bends the motion that a swimmer desires out of the way of what is coming.
  void steer(Fish& /*fish*/, const Knot& /*now*/, DesiredMotion& /*desired*/) const {}
  /// Returns false if every swim that a fish could plan in this tick is clear. It is asked after `steer`.
  [[nodiscard]] bool isNear(const Fish& /*fish*/, const Knot& /*now*/) const { return false; }
  /// These two return whether a trajectory that starts in this tick is clear of the traffic.
  [[nodiscard]] bool isSwimClear(const Fish& /*fish*/, Trajectory /*swim*/) const { return true; }
  [[nodiscard]] bool isLeapClear(const Fish& /*fish*/, Trajectory /*leap*/) const { return true; }
  /// Adds to the tick's misses each fish that the traffic starts to touch in its first segment.
  void findMisses(Tick& /*tick*/, Workers& /*workers*/) {}

 private:
  const Config& config_;
};

}  // namespace jostle::school
