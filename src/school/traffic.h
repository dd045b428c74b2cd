// Who has claimed which water, and when. This is what keeps bodies apart.
//
// Every fish always holds a plan that touches no other plan and no obstacle, and that ends at rest. It
// may swap that for a new one only if the new one is clear too; otherwise it follows the old. Steering
// alone cannot promise that, least of all to a fish that is about to land.
#pragma once

#include "school/passing.h"
#include "school/stripes.h"

namespace jostle::school {

/// Calls that name a stripe, by its index in Stripes::all, may run side by side for different stripes.
class Traffic {
 public:
  Traffic(const Rules& rules, const Stripes& stripes, const Passing& passing)
      : rules_(rules), stripes_(stripes), passing_(passing), build_(rules.width, rules.tick) {}

  /// A tick begins with every fish holding on to its old plan, in the order of the rows.
  void begin(Tick& tick);
  void hold(std::uint32_t stripe, const Fish& fish);
  void fileHeld(Executor& pool);

  /// Each starts to fetch what will be read next: the hulls about a stripe, and the plans about some rows.
  void prefetchHulls(std::uint32_t stripe) const;
  void prefetchPlans(std::uint32_t stripe, std::uint32_t first_row, std::uint32_t last_row) const;

  struct Verdict {
    bool clear;
    const Knot* blocker;  ///< The first knot of its plan; null for an obstacle.
  };
  /// Gives the fish the plan if it is clear. Neighbouring stripes must take turns.
  Verdict claimSwim(std::uint32_t stripe, std::uint32_t row, std::span<const Knot, kSwimKnots> plan);

  /// Once swimmers have planned, leaps are each tested against the plans that are held, and then against
  /// each other, where the one whose knots come first in the tick has the right of way.
  [[nodiscard]] bool isClear(const Fish& fish, Plan leap) const;
  void bid(std::uint32_t stripe, const Fish& fish, Plan leap);
  /// Each stripe's leaps have been copied into the tick, in order, from its entry in `first_knots` on.
  void fileBids(std::span<const std::uint32_t> first_knots, Executor& pool);
  /// For a fish as it would be with its leap.
  [[nodiscard]] bool winsBid(const Fish& leaper) const;

 private:
  [[nodiscard]] Stretch stretchOf(Plan plan, std::uint32_t first_knot, float size, std::uint32_t index) const;
  [[nodiscard]] bool isClearOf(const Claims& claims, const Fish& fish, Plan plan, Exempt exempt) const;
  [[nodiscard]] bool clearsObstacles(const Fish& fish, Plan plan) const;

  const Rules& rules_;
  const Stripes& stripes_;
  const Passing& passing_;
  Build build_;
  Tick* tick_ = nullptr;
  std::vector<Batch> held_batches_;
  std::vector<Batch> bid_batches_;
  Claims held_;
  Claims bids_;
};

}  // namespace jostle::school
