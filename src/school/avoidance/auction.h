// Shares out water among trajectories that are longer than a swim.
//
// A leap crosses many stripes, so turns cannot keep two leaps apart. Instead each one that is clear of the
// held trajectories becomes a bid. Of two bids that meet, the one whose knots come first in the tick wins.
#pragma once

#include "school/avoidance/reservation_table.h"

namespace jostle::school {

class Auction {
 public:
  /// Is called with the row of a fish that has won, and the fish as it is to be.
  using Award = std::function<void(std::uint32_t, const Fish&)>;

  Auction(const Stripes& stripes, ReservationTable& reservations, Workers& workers)
      : stripes_(stripes), reservations_(reservations), workers_(workers) {}

  /// Starts an auction with no bids. A tick may hold several, one after another.
  void open();
  /// Enters a bid for the fish in `row`, which would become `leaper`. Stripes may bid side by side.
  void bid(std::uint32_t stripe, std::uint32_t row, Fish leaper, Trajectory leap);
  /// Appends the knots of all bids to the tick, and calls `award` for each bid that
  /// wins. Calls for different stripes run side by side.
  void close(Tick& tick, const Award& award);

 private:
  /// Stripes run side by side, so each has cache lines of its own.
  struct alignas(128) StripeBids {
    std::vector<std::pair<std::uint32_t, Fish>> leapers;  // each with its row
    std::vector<Knot> knots;
  };

  const Stripes& stripes_;
  ReservationTable& reservations_;
  Workers& workers_;
  std::vector<StripeBids> bids_;
};

}  // namespace jostle::school
