#include "school/traffic.h"

#include "school/bucket_sort.h"

namespace jostle::school {
namespace {

/// A leap is filed in stretches of this many legs, whose hulls are about as large as a swimmer's.
constexpr std::size_t kStretchLegs = 3;
constexpr std::uint16_t kForever = 0x7fff;

/// A search reaches two rows from the swimmer's own, and one block beyond.
constexpr std::uint32_t kStripeRows = 4;

double reachOf(const Rules& rules, const Tick& tick, double most_gain) {
  double reach = 1;
  for (const Fish& fish : tick.fish) {
    // A leap is as fast as its fastest knot, seen from above; a swimmer may speed up.
    const Knot& knot = tick.knots[fish.first_knot + (fish.leap_legs > 0 ? fish.knot_count - 3 : 0)];
    const double speed =
        std::max(knot.speed, tick.knots[fish.first_knot].speed * (fish.leap_legs > 0 ? 0 : 1.0F));
    reach = std::max(reach, 1.25 * rules.tick * (speed + most_gain) + 0.6 * fish.size);
  }
  return reach;
}

double levelReach(const Hull& hull, Vec3 from) {
  return std::max({hull.high[0] - from.x, from.x - hull.low[0], hull.high[1] - from.z, from.z - hull.low[1]});
}

}  // namespace

Traffic::Traffic(const Rules& rules, Tick& tick, const Aabb& bounds, double most_gain)
    : rules_(rules),
      tick_(tick),
      most_gain_(most_gain),
      reach_(reachOf(rules, tick, most_gain)),
      lattice_(bounds, reach_, 4 * tick.fish.size() + 256, 2 * kStripeRows) {
  if (rules.avoid) fileClaims();
  formStripes();
}

Vec3 Traffic::anchorOf(const Fish& fish) const {
  const Knot& knot = tick_.knots[fish.first_knot];
  return knot.position + knot.velocity() * (0.9 * rules_.tick);
}

/// Calls `visit(claim, hull, point)` for each stretch, and for each point that it must be filed under.
template <class Visit>
void Traffic::forEachStretch(const Fish& fish, Plan plan, const Visit& visit) const {
  const std::size_t legs = plan.size() - 1;
  for (std::size_t first = 0; first < legs; first += kStretchLegs) {
    const std::size_t end = std::min(first + kStretchLegs, legs);
    const Claim claim = claimOf(fish, first, end == legs ? kForever : end);
    const Hull hull(plan, first, end, bodyOf(fish.size), rules_.tick);
    const Vec3 extent{hull.high[0] - hull.low[0], 0, hull.high[1] - hull.low[1]};
    const int columns = static_cast<int>(extent.x / (2 * reach_)) + 1;
    const int rows = static_cast<int>(extent.z / (2 * reach_)) + 1;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        visit(claim, hull,
              Vec3{hull.low[0] + extent.x * (column + 0.5) / columns, 0,
                   hull.low[1] + extent.z * (row + 0.5) / rows});
      }
    }
  }
}

void Traffic::setHull(std::uint32_t slot, const PackedHull& hull) {
  hulls_[slot / HullBlock::kSize].set(slot % HullBlock::kSize, hull);
}

void Traffic::fileClaims() {
  std::vector<std::pair<Claim, PackedHull>> unsorted;
  std::vector<std::uint32_t> places;
  unsorted.reserve(2 * tick_.fish.size());
  places.reserve(2 * tick_.fish.size());
  slot_of_.resize(tick_.fish.size());
  const auto file = [&](Claim claim, const Hull& hull, Vec3 point) {
    unsorted.emplace_back(claim, PackedHull(hull, claim.first_leg, claim.end_leg));
    places.push_back(lattice_.cellOf(point));
  };
  for (std::uint32_t k = 0; k < tick_.fish.size(); ++k) {
    const Fish& fish = tick_.fish[k];
    slot_of_[k] = static_cast<std::uint32_t>(places.size());
    if (fish.leap_legs > 0) {
      forEachStretch(fish, tick_.planOf(fish), file);
    } else {
      file(claimOf(fish, 0, kForever), Hull(tick_.planOf(fish), 0, 2, bodyOf(fish.size), rules_.tick),
           anchorOf(fish));
    }
  }
  cell_start_ = bucketSort(places, lattice_.cells(), lattice_.columns, HullBlock::kSize);
  claims_.resize(cell_start_.back());  // the padding claims no legs
  hulls_.resize(cell_start_.back() / HullBlock::kSize);
  for (std::size_t k = 0; k < places.size(); ++k) {
    claims_[places[k]] = unsorted[k].first;
    setHull(places[k], unsorted[k].second);
  }
  for (std::uint32_t& slot : slot_of_) slot = places[slot];
  late_start_.assign(lattice_.cells(), -1);
}

std::uint32_t Traffic::stripes() const { return lattice_.rows / kStripeRows; }

void Traffic::formStripes() {
  const std::uint32_t count = stripes() * lattice_.columns;
  std::vector<std::uint32_t> places(tick_.fish.size());
  for (std::size_t k = 0; k < places.size(); ++k) {
    const std::uint32_t cell = lattice_.cellOf(anchorOf(tick_.fish[k]));
    const std::uint32_t stripe = cell / lattice_.columns / kStripeRows;
    places[k] = tick_.fish[k].leap_legs > 0 ? count : stripe * lattice_.columns + cell % lattice_.columns;
  }
  stripe_start_ = bucketSort(places, count + 1);
  stripe_fish_.resize(places.size());
  for (std::uint32_t k = 0; k < places.size(); ++k) stripe_fish_[places[k]] = k;
}

std::span<const std::uint32_t> Traffic::swimmers(std::uint32_t stripe) const {
  const std::uint32_t first = stripe_start_[std::size_t{stripe} * lattice_.columns];
  return std::span(stripe_fish_)
      .subspan(first, stripe_start_[std::size_t{stripe + 1} * lattice_.columns] - first);
}

Traffic::Claim Traffic::claimOf(const Fish& fish, std::size_t first_leg, std::size_t end_leg) {
  return {fish.first_knot, fish.size, static_cast<std::uint16_t>(fish.knot_count),
          static_cast<std::uint16_t>(first_leg), static_cast<std::uint16_t>(end_leg)};
}

const Knot* Traffic::findBlocker(const Claim& mine, Plan plan, const Hull& hull) const {
  const PackedHull own(hull, mine.first_leg, mine.end_leg);
  const Knot* blocker = nullptr;
  const Passage passage(plan, mine.first_leg, bodyOf(mine.size), rules_.tick);
  const auto blocks = [&](const Claim& theirs) {
    const Plan other(&tick_.knots[theirs.first_knot], theirs.knot_count);
    const std::size_t first = std::max(mine.first_leg, theirs.first_leg);
    const std::size_t end = std::min<std::size_t>(std::min(mine.end_leg, theirs.end_leg),
                                                  std::max(plan.size(), other.size()) - 1);
    if (theirs.first_knot != mine.first_knot && first < end &&
        passage.meets(other, bodyOf(theirs.size), first, end))
      blocker = other.data();
    return blocker != nullptr;
  };
  const HullBlock eightfold = HullBlock::allOf(own);
  const auto scan = [&](std::uint32_t first_cell, std::uint32_t end_cell) {
    constexpr std::uint32_t kSize = HullBlock::kSize;
    const std::uint32_t end = cell_start_[end_cell];
    for (std::uint32_t first = cell_start_[first_cell] / kSize * kSize; first < end; first += 64) {
      std::uint64_t hits = 0;
      for (std::uint32_t k = 0; k < 64 && first + k < end; k += kSize) {
        hits |= std::uint64_t{hulls_[(first + k) / kSize].overlaps(eightfold)} << k;
      }
      for (; hits != 0; hits &= hits - 1) {
        if (blocks(claims_[first + std::countr_zero(hits)])) return true;
      }
    }
    for (std::uint32_t cell = first_cell; !late_.empty() && cell < end_cell; ++cell) {
      for (std::int32_t k = late_start_[cell]; k >= 0; k = late_[k].next) {
        if (late_[k].hull.overlaps(own) && blocks(late_[k].claim)) return true;
      }
    }
    return false;
  };

  const auto first_column = static_cast<std::int64_t>(lattice_.x(hull.low[0] - reach_));
  const auto first_row = static_cast<std::int64_t>(lattice_.z(hull.low[1] - reach_));
  const auto columns = static_cast<std::uint32_t>(std::min<std::int64_t>(
      static_cast<std::int64_t>(lattice_.x(hull.high[0] + reach_)) - first_column + 1, lattice_.columns));
  const auto last_row =
      std::min(static_cast<std::int64_t>(lattice_.z(hull.high[1] + reach_)), first_row + lattice_.rows - 1);
  for (std::int64_t row = first_row; row <= last_row; ++row) {
    const std::uint32_t start = lattice_.cell(0, row);
    const std::uint32_t first = lattice_.cell(first_column, row);
    const std::uint32_t unwrapped = std::min(columns, start + lattice_.columns - first);
    if (scan(first, first + unwrapped) || (unwrapped < columns && scan(start, start + columns - unwrapped)))
      break;
  }
  return blocker;
}

bool Traffic::clearsObstacles(Fish& fish, Plan plan) const {
  if (rules_.obstacles.empty()) return true;
  for (std::size_t k = 0; k + 1 < plan.size(); ++k) {
    const Leg leg(plan, k, rules_.tick);
    const Vec3 from = plan[k].position;
    const Vec3 to = plan[k + 1].position;
    const double radius = 0.5 * fish.size + length(across(leg.square, normalized(to - from))) / 4;
    const double strays = std::max(length(from - fish.free_centre), length(to - fish.free_centre));
    if (from != to && strays + radius > fish.free_radius && !rules_.obstacles.isClear(from, to, radius))
      return false;
  }
  return true;
}

Traffic::Verdict Traffic::claimSwim(std::uint32_t fish, std::span<const Knot, kSwimKnots> plan) {
  Fish& self = tick_.fish[fish];
  if (rules_.avoid) {
    const Hull hull(plan, 0, kSwimKnots - 1, bodyOf(self.size), rules_.tick);
    if (levelReach(hull, anchorOf(self)) > reach_) return {false, nullptr};
    if (const Knot* blocker = findBlocker(claimOf(self, 0, kForever), plan, hull)) return {false, blocker};
    if (!clearsObstacles(self, plan)) return {false, nullptr};
    setHull(slot_of_[fish], PackedHull(hull, 0, kForever));
  }
  std::copy(plan.begin() + 1, plan.end(), &tick_.knots[self.first_knot + 1]);
  return {true, nullptr};
}

bool Traffic::claimLeap(std::uint32_t fish, Plan plan) {
  Fish& self = tick_.fish[fish];
  if (rules_.avoid) {
    bool clear = true;
    int last_tested = -1;
    forEachStretch(self, plan, [&](Claim claim, const Hull& hull, Vec3) {
      if (clear && claim.first_leg != last_tested) clear = findBlocker(claim, plan, hull) == nullptr;
      last_tested = claim.first_leg;
    });
    if (!clear || !clearsObstacles(self, plan)) return false;
  }
  self.first_knot = static_cast<std::uint32_t>(tick_.knots.size());
  self.knot_count = static_cast<std::uint32_t>(plan.size());
  tick_.knots.insert(tick_.knots.end(), plan.begin(), plan.end());
  if (!rules_.avoid) return true;

  claims_[slot_of_[fish]] = {};  // its swimming claim is void
  forEachStretch(self, plan, [&](Claim claim, const Hull& hull, Vec3 point) {
    std::int32_t& head = late_start_[lattice_.cellOf(point)];
    late_.push_back({PackedHull(hull, claim.first_leg, claim.end_leg), claim, head});
    head = static_cast<std::int32_t>(late_.size() - 1);
  });
  return true;
}

}  // namespace jostle::school
