// Gives a waypoint to each fish that cannot see where it is going.
//
// Now and then a fish looks for its goal. If that is hidden, it makes for the furthest point that it can see
// on a route to the goal. A route is searched for only if it can see none, so a few serve a whole school.
#pragma once

#include "school/state/workers.h"
#include "school/steering/routes/route_search.h"
#include "school/steering/steering.h"

namespace jostle::school {

class Routes {
 public:
  Routes(const Config& config, RouteSearch& search) : config_(config), search_(search) {}

  /// Carries the routes over from the last tick, and updates the waypoints of the fish whose turn it is.
  void guide(const Steering& steering, const Tick& last, Tick& tick, Workers& workers);

 private:
  /// A fish that looks for its way in this tick.
  struct Seeker {
    std::uint32_t row = 0;
    Errand errand;
    bool is_lost = false;
    std::optional<std::size_t> entry;  // of the route that it took
  };

  void pickSeekers(const Steering& steering, const Tick& last, Tick& tick);
  Route findRoute(const RouteBook& book, Vec3 start, const Errand& errand, int& effort);
  void searchForLost(Tick& tick);

  const Config& config_;
  RouteSearch& search_;
  std::vector<Seeker> seekers_;
};

}  // namespace jostle::school
