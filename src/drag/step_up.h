// Stepping up: finds the way over something low that holds a slide, as a character controller climbs a stair.
#pragma once

#include "drag/allowed_dofs.h"
#include "drag/mover.h"

namespace jostle {

struct StepUp {
  ContactId contact;  ///< With the seam that is in the way.
  Vec3 up;            ///< The unit direction over the seam, which need not be the scene's up.
  Vec3 forward;       ///< Where the selection would then go.
  double lift;        ///< How far it must go along `up` to clear the seam.
};

class StepUpFinder {
 public:
  /// `seam_gaps` is the height of the highest seam. Whatever the arguments refer to must outlive this.
  StepUpFinder(Mover& mover, const Pose& wanted, const AllowedDofs& dofs, double seam_gaps)
      : mover_(mover), wanted_(wanted), dofs_(dofs), seam_gaps_(seam_gaps) {}

  /// Returns the lowest step up over any of the active contacts, if one is low enough.
  [[nodiscard]] std::optional<StepUp> find(std::span<const ActiveContact> active) const;
  /// Returns the lowest step of a gap or two that passes the whole of an obstacle, and not just one of its
  /// triangles. Obstacles that have an allowance are left out.
  [[nodiscard]] std::optional<StepUp> findFlush(std::span<const ActiveContact> active) const;
  /// Returns how far the selection may be lifted along `up`, given how far it has left its line or plane.
  [[nodiscard]] double mostLift(const ContactId& contact, Vec3 up) const;
  /// Returns true if the step leads into a slot of one mesh, with no room for a gap on either side. The mover
  /// is left as it was.
  bool leadsIntoSlot(const StepUp& step);

 private:
  Mover& mover_;
  const Pose& wanted_;
  const AllowedDofs& dofs_;
  double seam_gaps_;
};

}  // namespace jostle
