// Works out one tick of a school from the tick before it. Start reading at Simulator::next.
#pragma once

#include "school/director.h"
#include "school/steering/neighbours.h"
#include "school/steering/routes/routes.h"
#include "school/steering/traffic/traffic.h"

namespace jostle::school {

/// A tick reads the keys at its own start time and no later, so an edit leaves earlier ticks as they are. The
/// simulator remembers nothing from one tick to the next, and its members are only memory to work in.
class Simulator {
 public:
  Simulator(const Config& config, Workers& workers, const CapsuleCcd& ccd = supportedCapsuleCcd().front())
      : config_(config), workers_(workers), reservations_(config, stripes_, ccd) {}

  /// Overwrites `tick` with the first tick of the school.
  void first(Tick& tick);
  /// Overwrites `tick` with the tick that follows `last`.
  void next(const Tick& last, Tick& tick);

 private:
  /// What the work on one stripe yields. Stripes run side by side, so each has cache lines of its own.
  struct alignas(128) StripeOutput {
    std::vector<SurfaceCrossing> crossings;
    std::vector<std::uint32_t> eager;  // the rows of the swimmers that may leap
  };

  void carryOver(const Tick& last, Tick& tick);
  void carryStripe(std::uint32_t stripe, const Tick& last, Tick& tick);
  void swimStripe(std::uint32_t stripe, const Steering& steering, Tick& tick);
  void finishStripe(std::uint32_t stripe, const KeyedValues& controls, Tick& tick);
  void bidForLeaps(const Steering& steering, Tick& tick);
  void bidInStripe(std::uint32_t stripe, const Steering& steering, Tick& tick);

  const Config& config_;
  Workers& workers_;
  Stripes stripes_;
  DensityField density_;
  Formation formation_{config_};
  Neighbours neighbours_{config_};
  RouteSearch search_{config_};
  Routes routes_{config_, search_};
  Traffic traffic_{config_};
  ReservationTable reservations_;
  Auction auction_{stripes_, reservations_, workers_};
  Director director_{config_, stripes_, reservations_, auction_, search_, workers_};
  std::vector<StripeOutput> outputs_;
};

}  // namespace jostle::school
