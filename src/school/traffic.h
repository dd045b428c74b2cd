// Who has claimed which water, and when. This is what keeps bodies apart.
//
// Every fish always holds a plan that touches no other plan and no obstacle, and that ends at rest. It
// may swap that for a new one only if the new one is clear too; otherwise it follows the old. Steering
// alone cannot promise that, least of all to a fish that is about to land.
#pragma once

#include "school/hull.h"
#include "school/lattice.h"
#include "school/tick.h"

namespace jostle::school {

class Traffic {
 public:
  /// No swimmer may gain more than `most_gain` in speed this tick.
  Traffic(const Rules& rules, Tick& tick, const Aabb& bounds, double most_gain);

  /// Swimmers by stripe of the lattice, as indices in the tick. Two even stripes are too far apart to meet,
  /// as are two odd ones, so they can plan at the same time and get the same result as in turn.
  [[nodiscard]] std::uint32_t stripes() const;
  [[nodiscard]] std::span<const std::uint32_t> swimmers(std::uint32_t stripe) const;

  [[nodiscard]] double mostGain() const { return most_gain_; }

  struct Verdict {
    bool clear;
    const Knot* blocker;  ///< The first knot of its plan; null for an obstacle.
  };
  /// Each gives the fish the plan if it is clear. Leaps must be claimed one at a time.
  Verdict claimSwim(std::uint32_t fish, std::span<const Knot, kSwimKnots> plan);
  bool claimLeap(std::uint32_t fish, Plan plan);

 private:
  /// Some legs of one fish's plan. The last claim of a plan lasts for ever.
  struct Claim {
    std::uint32_t first_knot;  // these three repeat the fish's, to spare a cache miss
    float size;
    std::uint16_t knot_count;
    std::uint16_t first_leg;
    std::uint16_t end_leg;
  };
  struct LateClaim {
    PackedHull hull;
    Claim claim;
    std::int32_t next;
  };

  template <class Visit>
  void forEachStretch(const Fish& fish, Plan plan, const Visit& visit) const;

  [[nodiscard]] Capsule bodyOf(float size) const { return {size, rules_.width}; }
  [[nodiscard]] static Claim claimOf(const Fish& fish, std::size_t first_leg, std::size_t end_leg);
  [[nodiscard]] Vec3 anchorOf(const Fish& fish) const;
  [[nodiscard]] bool clearsObstacles(Fish& fish, Plan plan) const;
  [[nodiscard]] const Knot* findBlocker(const Claim& mine, Plan plan, const Hull& hull) const;

  void setHull(std::uint32_t slot, const PackedHull& hull);
  void fileClaims();
  void formStripes();

  const Rules& rules_;
  Tick& tick_;
  double most_gain_;
  /// No claim's hull reaches further than this, seen from above, from the point that it is filed under.
  double reach_;
  Lattice lattice_;

  // Claims sorted by cell. No block spans two rows, so no thread reads one that another is writing.
  std::vector<std::uint32_t> cell_start_;
  std::vector<Claim> claims_;
  std::vector<HullBlock> hulls_;
  std::vector<std::uint32_t> slot_of_;
  // Leaps claimed during this tick, chained by cell.
  std::vector<std::int32_t> late_start_;
  std::vector<LateClaim> late_;

  std::vector<std::uint32_t> stripe_start_;
  std::vector<std::uint32_t> stripe_fish_;
};

}  // namespace jostle::school
