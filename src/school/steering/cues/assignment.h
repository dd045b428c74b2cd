// An assignment is what one fish has to do in one tick: which appointments it has, and which it plans for.
#pragma once

#include "school/steering/cues/cued_plan.h"
#include "school/steering/traffic/traffic.h"

namespace jostle::school {

/// What the fish of one tick plan for their appointments with.
struct AssignmentContext {
  const Config& config;
  const Steering& steering;
  const Traffic& traffic;
  Tick& tick;
};

class Assignment {
 public:
  /// Starts afresh, with the agenda of the fish in `row`.
  void read(const AssignmentContext& context, std::uint32_t row);
  /// Finds the appointments that a new trajectory should keep. It gives up none that the held one keeps.
  /// Unless it `searches`, it takes it that they can all be kept.
  void chooseDue(const AssignmentContext& context, bool searches);
  /// Leaves half of the new appointments, the later ones, for another tick. The first always stays.
  /// Returns whether it left any.
  bool postponeSome();
  /// Notes that the fish now holds a trajectory for all that is due.
  void finish() { is_open_ = false; }
  /// Makes a fish that holds a trajectory for what is due look for another, which keeps the same.
  void reopen();

  /// Returns the appointments that the fish has notice of, and has not kept yet.
  [[nodiscard]] std::span<const Appointment> agenda() const { return agenda_; }
  /// Returns whether the fish needs a new trajectory.
  [[nodiscard]] bool isOpen() const { return is_open_; }
  /// Returns whether any appointment of this kind is due.
  [[nodiscard]] bool hasDue(AppointmentKind kind) const;
  /// Returns whether a mark or a cue is due, and not just a burst.
  [[nodiscard]] bool hasOwnNoteDue() const {
    return hasDue(AppointmentKind::kMark) || hasDue(AppointmentKind::kCue);
  }

  /// Puts in `knots` a plan for all that is due, if this variant has one that is clear of the obstacles and
  /// the traffic. Returns the fish as it would be on that plan.
  std::optional<Fish> plan(const AssignmentContext& context, PlanVariant variant,
                           std::vector<Knot>& knots) const;
  /// Returns whether a leap that is for no appointment leaves the fish free for those that it has.
  [[nodiscard]] bool allowsLeap(const AssignmentContext& context, const Fish& leaper, Trajectory leap) const;

  Detour detour;  ///< The way round the obstacles to its next mark.

 private:
  [[nodiscard]] std::vector<bool> chooseInOrder(const AssignmentContext& context,
                                                std::span<const Appointment> all, std::vector<bool> chosen);
  void listDue(std::span<const Appointment> all, const std::vector<bool>& chosen);
  [[nodiscard]] bool isPossible(const AssignmentContext& context, std::vector<Knot>& knots) const;

  std::uint32_t row_ = 0;
  std::vector<Appointment> agenda_;
  std::vector<Appointment> due_;
  bool is_open_ = false;
  std::size_t least_due_ = 0;  // so many of those hold a new one, and all that the held trajectory keeps
};

}  // namespace jostle::school
