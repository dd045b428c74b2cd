// Plans one trajectory that keeps a run of appointments. It is a chain of legs, each of which is a timed
// leap, or a swim through marks that may end in a leap.
#pragma once

#include "base/random.h"
#include "school/steering/cues/approach.h"
#include "school/steering/steering.h"

namespace jostle::school {

/// Tells one plan from the others that keep the same appointments.
struct PlanVariant {
  int attempt = 0;         ///< The most natural plan is attempt 0, and later ones stray ever further from it.
  std::uint64_t draw = 0;  ///< Another draw gives other plans for the later attempts.
};

/// Returns whether it is time for a fish to plan for an appointment, and to reserve the water for it.
bool isDue(const Config& config, const Appointment& appointment, double time);

class CuedPlanner {
 public:
  /// `agenda` holds all the appointments that the fish has notice of.
  CuedPlanner(const Config& config, const Steering& steering, const Tick& tick, const Fish& fish,
              std::span<const Appointment> agenda, const Detour& detour)
      : config_(config),
        steering_(steering),
        tick_(tick),
        fish_(fish),
        agenda_(agenda),
        detour_(detour),
        time_(config.timeOf(tick.index)) {}

  /// Puts in `knots` a trajectory that keeps all of `due`, and returns its itinerary, or nothing if this
  /// variant has none. Whether the way is clear is for the caller to find out.
  std::optional<Itinerary> plan(std::span<const Appointment> due, PlanVariant variant,
                                std::vector<Knot>& knots) const;

 private:
  [[nodiscard]] double timeOfLast(const std::vector<Knot>& knots) const {
    return time_ + static_cast<double>(knots.size() - 1) * config_.tick;
  }
  [[nodiscard]] ApproachContext approachAt(double time) const {
    return {config_, steering_.controls(), time, {}};
  }
  [[nodiscard]] const Appointment* markAfter(double time) const;
  [[nodiscard]] LeapRequest leapFor(const Appointment& appointment, const std::vector<Knot>& knots) const;
  [[nodiscard]] double exitFor(const Appointment& mark) const;
  [[nodiscard]] double exitWithin(const Appointment& leap, const LeapRequest& request, double wildness,
                                  Random& random) const;
  [[nodiscard]] double landBy(double exit) const;
  void shortenFor(double exit, LeapRequest& request) const;
  void shortenToRoom(double room, double run_up, double slowest, LeapRequest& request) const;
  [[nodiscard]] double settledTime(const Itinerary& held, std::span<const Appointment> due) const;
  [[nodiscard]] std::size_t knotsToKeep(Trajectory knots, const Itinerary& itinerary, double settled,
                                        const Appointment& next, int attempt) const;
  bool appendLeap(const Appointment& leap, double wildness, Random& random, std::vector<Knot>& knots) const;
  bool appendMarks(std::span<const Appointment> marks, double wildness, Random& random,
                   std::vector<Knot>& knots) const;

  const Config& config_;
  const Steering& steering_;
  const Tick& tick_;
  const Fish& fish_;
  std::span<const Appointment> agenda_;
  const Detour& detour_;
  double time_;
};

/// Returns a fish as it would be on a trajectory that was planned for it in this tick.
Fish fishOnPlan(const Config& config, const Steering& steering, const Tick& tick, const Fish& fish,
                const Itinerary& itinerary);

/// Sets the take-off, the landing and the flourish of a fish to those of the next flight on its itinerary.
void noteNextFlight(const Config& config, const KeyedValues& controls, const Tick& tick,
                    const Itinerary& itinerary, Fish& fish);

}  // namespace jostle::school
