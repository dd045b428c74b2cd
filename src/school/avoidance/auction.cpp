// The knots of all the bids are appended to the tick, stripe by stripe. That order ranks the bids.
#include "school/avoidance/auction.h"

namespace jostle::school {

void Auction::open() {
  bids_.resize(stripes_.all().size());
  for (StripeBids& bids : bids_) {
    bids.leapers.clear();
    bids.knots.clear();
  }
  reservations_.clearBids();
}

void Auction::bid(std::uint32_t stripe, std::uint32_t row, Fish leaper, Trajectory leap) {
  StripeBids& bids = bids_[stripe];
  leaper.first_knot = static_cast<std::uint32_t>(bids.knots.size());
  bids.knots.insert(bids.knots.end(), leap.begin(), leap.end());
  bids.leapers.emplace_back(row, leaper);
  reservations_.bid(stripe, leaper, leap);
}

void Auction::close(Tick& tick, const Award& award) {
  std::vector<std::uint32_t> first_knots;
  std::size_t knots = tick.knots.size();
  for (const StripeBids& bids : bids_) {
    first_knots.push_back(static_cast<std::uint32_t>(knots));
    knots += bids.knots.size();
  }
  if (knots == tick.knots.size()) return;
  tick.knots.reserve(knots);  // resizing alone could double the memory that the tick holds
  tick.knots.resize(knots);
  workers_.forEach(bids_.size(), [&](std::size_t stripe) {
    const std::vector<Knot>& leaps = bids_[stripe].knots;
    std::copy(leaps.begin(), leaps.end(), tick.knots.begin() + first_knots[stripe]);
  });

  reservations_.indexBids(first_knots, workers_);
  workers_.forEach(bids_.size(), [&](std::size_t stripe) {
    for (auto& [row, leaper] : bids_[stripe].leapers) {
      leaper.first_knot += first_knots[stripe];
      prefetch(tick.fish.data(), row);
      prefetch(tick.knots.data(), leaper.first_knot, leaper.knot_count);
    }
    for (const auto& [row, leaper] : bids_[stripe].leapers) {
      if (reservations_.winsBid(leaper)) award(row, leaper);
    }
  });
}

}  // namespace jostle::school
