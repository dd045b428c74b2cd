// Who has claimed which water, and when. This is what keeps bodies apart.
//
// Every fish always holds a plan that touches no other plan and no obstacle, and that ends at rest. It
// may swap that for a new one only if the new one is clear too; otherwise it follows the old. Steering
// alone cannot promise that, least of all to a fish that is about to land.
#pragma once

#include "school/lattice.h"
#include "school/tick.h"

namespace jostle::school {

class Traffic {
 public:
  /// No swimmer may gain more than `most_gain` in speed this tick.
  Traffic(const Rules& rules, Tick& tick, const Aabb& bounds, double most_gain);

  /// Patches of swimmers, by their index in the tick. Patches of one colour are too far apart to meet, so
  /// they can plan at the same time and get the same result as in turn.
  static constexpr int kColours = 4;
  [[nodiscard]] const std::vector<std::uint32_t>& patches(int colour) const { return patches_[colour]; }
  [[nodiscard]] std::span<const std::uint32_t> swimmers(std::uint32_t patch) const;

  [[nodiscard]] double mostGain() const { return most_gain_; }

  struct Verdict {
    bool clear;
    const Fish* blocker;  ///< Null for an obstacle.
  };
  /// Each gives the fish the plan if it is clear. Leaps must be claimed one at a time.
  Verdict claimSwim(std::uint32_t fish, std::span<const Knot, kSwimKnots> plan);
  bool claimLeap(std::uint32_t fish, Plan plan);

 private:
  struct FloatBox {
    std::array<float, 3> low;
    std::array<float, 3> high;
  };
  /// Some legs of one fish's plan. The last claim of a plan lasts for ever.
  struct Claim {
    std::uint32_t fish;
    std::uint16_t first_leg;
    std::uint16_t end_leg;
  };
  struct LateClaim {
    FloatBox box;
    Claim claim;
    std::int32_t next;
  };

  template <class Visit>
  void forEachStretch(std::uint32_t fish, Plan plan, const Visit& visit) const;
  [[nodiscard]] FloatBox narrowed(const Aabb& box) const;
  [[nodiscard]] Capsule bodyOf(std::uint32_t fish) const { return {tick_.fish[fish].size, rules_.width}; }
  [[nodiscard]] Vec3 anchorOf(const Fish& fish) const;
  [[nodiscard]] bool clearsObstacles(Fish& fish, Plan plan) const;
  [[nodiscard]] const Fish* findBlocker(Claim mine, Plan plan, const Aabb& box) const;
  
  void setBox(std::size_t slot, const FloatBox& box);
  void fileClaims();
  void formPatches();

  const Rules& rules_;
  Tick& tick_;
  double most_gain_;
  /// No claim's box reaches further than this, seen from above, from the point that it is filed under.
  double reach_;
  Lattice lattice_;

  // Claims sorted by cell, with each bound of their boxes in an array of its own for vector code.
  std::vector<std::uint32_t> cell_start_;
  std::vector<Claim> claims_;
  std::array<std::vector<float>, 3> low_;
  std::array<std::vector<float>, 3> high_;
  std::vector<std::uint32_t> slot_of_;
  // Leaps claimed during this tick, chained by cell.
  std::vector<std::int32_t> late_start_;
  std::vector<LateClaim> late_;

  std::array<std::vector<std::uint32_t>, kColours> patches_;
  std::vector<std::uint32_t> patch_start_;
  std::vector<std::uint32_t> patch_fish_;
};

}  // namespace jostle::school
