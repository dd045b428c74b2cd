// The director gets fish to their marks, cues and bursts, and makes the others give way.
//
// A fish with an appointment near plans a trajectory that keeps it, and claims the water for that. A claim
// may cross what others hold, but they must keep their new plans out of it. Once they have, the claim is
// granted like any leap. Until then the fish holds its old trajectory, so a claim never puts anyone at risk.
#pragma once

#include "school/avoidance/auction.h"
#include "school/steering/cues/assignment.h"

namespace jostle::school {

/// A tick makes its calls in the order in which they stand here.
class Director {
 public:
  Director(const Config& config, const Stripes& stripes, ReservationTable& reservations, Auction& auction,
           RouteSearch& search, Workers& workers)
      : config_(config),
        stripes_(stripes),
        reservations_(reservations),
        auction_(auction),
        search_(search),
        workers_(workers) {}

  /// Finds the fish that have appointments, and claims water for those that are due.
  void prepare(const AssignmentContext& context, const Tick& last);
  /// Returns whether any fish has notice of an appointment in this tick. If not, the rest need not be called.
  [[nodiscard]] bool isActive() const { return !roles_.empty(); }

  /// Bends the motion that a swimmer desires out of the claims of others, and toward its appointments.
  void steer(const AssignmentContext& context, const Fish& fish, DesiredMotion& desired) const;
  /// Returns whether a leap of a fish's own accord puts no appointment at risk, its own or another's.
  [[nodiscard]] bool allowsLeap(const AssignmentContext& context, const Fish& leaper, Trajectory leap) const;
  /// Grants the claims that are clear, and looks for other ways for the rest.
  void grant(const AssignmentContext& context, const Auction::Award& award);
  /// Adds to the tick's misses each appointment that ends in it and was not kept.
  void findMisses(Tick& tick) const;

 private:
  /// A fish that is being directed in this tick.
  struct Role {
    std::uint32_t row = 0;
    Assignment assignment;
    std::optional<Fish> claim;  // the fish as it would be if its claim were granted
    int attempts = 0;           // how many plans it has tried since its claim failed
    bool has_turn = false;      // it may try plans in this round
    int failures = 0;           // how many of the latest were impossible
  };
  /// A mark that other fish keep their leaps away from.
  struct KeptMark {
    double time;
    Vec3 point;
    std::uint32_t id;
  };

  void castRoles(const Tick& last, Tick& tick);
  void surveyMarks(const AssignmentContext& context);
  void claim(const AssignmentContext& context);
  /// Calls `job` with the stripe and the role of each fish that is being directed. Stripes run side by side.
  void forEachRole(const std::function<void(std::uint32_t, Role&)>& job);
  [[nodiscard]] std::size_t countOpen() const;
  void giveTurns(const Tick& tick, std::size_t most);
  [[nodiscard]] bool keepsOffMarks(const Tick& tick, const Fish& leaper, Trajectory leap) const;
  void bidForClaim(const AssignmentContext& context, std::uint32_t stripe, const Role& role, bool crowded);
  void bidForGrant(const AssignmentContext& context, std::uint32_t stripe, Role& role, std::size_t attempts);

  const Config& config_;
  const Stripes& stripes_;
  ReservationTable& reservations_;
  Auction& auction_;
  RouteSearch& search_;
  Workers& workers_;
  std::vector<Role> roles_;        // in the order of their rows
  std::vector<Role*> role_of_id_;  // null for a fish that has none
  std::vector<KeptMark> marks_;
  bool searches_ = false;  // fish may try new plans in this tick
};

}  // namespace jostle::school
