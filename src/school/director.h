// The director gets fish to their marks, cues and bursts, makes the others give way, and reports what is
// missed.
//
// A fish with an appointment near plans a trajectory that keeps it, and claims the water for that. A claim
// may cross what swimmers hold, but they must keep their new plans out of it. Once they have, the claim is
// granted like any leap. Until then the fish holds its old trajectory, so a claim never puts anyone at risk.
#pragma once

#include "school/avoidance/auction.h"
#include "school/steering/cued_plan.h"
#include "school/steering/traffic.h"

namespace jostle::school {

/// A tick makes its calls in the order in which they stand here.
class Director {
 public:
  Director(const Config& config, const Stripes& stripes, ReservationTable& reservations, Auction& auction,
           const Traffic& traffic, Workers& workers)
      : config_(config),
        stripes_(stripes),
        reservations_(reservations),
        auction_(auction),
        traffic_(traffic),
        workers_(workers) {}

  /// Finds the fish that have appointments, and claims water for those that are due.
  void prepare(const Steering& steering, const Tick& last, Tick& tick);
  /// Returns whether any fish has notice of an appointment in this tick. If not, the rest need not be called.
  [[nodiscard]] bool isActive() const { return !errands_.empty(); }

  /// Bends the motion that a swimmer desires toward its appointments.
  void steer(const Steering& steering, Tick& tick, const Fish& fish, DesiredMotion& desired) const;
  /// Returns whether the leap that a fish would make leaves it free for its appointments.
  [[nodiscard]] bool allowsLeap(const Tick& tick, const Fish& leaper) const;
  /// Grants the claims that are clear, and looks for other ways for the rest.
  void grant(const Steering& steering, Tick& tick, const Auction::Award& award);
  /// Adds to the tick's misses each appointment that ends in it and was not kept.
  void findMisses(Tick& tick) const;

 private:
  /// What one fish has to do in this tick.
  struct Errand {
    std::uint32_t row = 0;
    std::vector<Appointment> agenda;  // all that it has notice of, and has not kept yet
    std::vector<Appointment> due;     // what a new trajectory must keep; it is empty if the held one will do
    std::optional<Fish> claim;        // the fish as it would be if its claim were granted
    int attempts = 0;                 // how many plans it has tried since its claim failed
  };

  void listErrands(const Tick& last, Tick& tick);
  /// Calls `job` with each errand and its stripe. Stripes run side by side.
  void forEachErrand(const std::function<void(std::uint32_t, Errand&)>& job);
  [[nodiscard]] const Errand* errandOf(const Fish& fish) const;
  [[nodiscard]] std::size_t countDue() const;

  void readAgenda(const Steering& steering, Tick& tick, Errand& errand) const;
  void chooseDue(const Steering& steering, const Tick& tick, Errand& errand) const;
  std::optional<Fish> planPastObstacles(const Steering& steering, const Tick& tick, const Errand& errand,
                                        PlanVariant variant, std::vector<Knot>& knots) const;
  bool tryToBid(const Steering& steering, const Tick& tick, std::uint32_t stripe, const Errand& errand,
                PlanVariant variant);
  void claim(const Steering& steering, Tick& tick);

  const Config& config_;
  const Stripes& stripes_;
  ReservationTable& reservations_;
  Auction& auction_;
  const Traffic& traffic_;
  Workers& workers_;
  std::vector<Errand> errands_;              // in the order of their rows
  std::vector<std::uint32_t> errand_of_id_;  // 1 more than the index of each fish's errand, or else 0
};

}  // namespace jostle::school
