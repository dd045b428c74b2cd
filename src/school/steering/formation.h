// Steers a school into its shape.
#pragma once

#include "school/state/tick.h"
#include "school/state/workers.h"
#include "school/steering/desired_motion.h"

namespace jostle::school {

class Formation {
 public:
  explicit Formation(const Config& config) : config_(config) {}

  /// Gets ready for a tick whose fish have been moved on. `centre` is the school's middle, seen from above.
  void prepare(const Tick& last, Tick& tick, Vec3 /*centre*/, Workers& /*workers*/) {
    tick.formation = last.formation;
  }
  /// Returns whether the school has any shape but its plain one in this tick.
  [[nodiscard]] bool isActive() const { return false; }
  /// Turns the motion that a swimmer of the plain school would desire into that of the shape.
  void steer(Fish& /*fish*/, const Knot& /*now*/, DesiredMotion& /*desired*/) const {}

 private:
  const Config& config_;
};

}  // namespace jostle::school
