#include "school/traffic.h"



#include "school/bucket_sort.h"

namespace jostle::school {
namespace {

/// A leap is filed in stretches of this many legs, whose boxes are about as large as a swimmer's.
constexpr std::size_t kStretchLegs = 3;
constexpr std::uint16_t kForever = 0xffff;

/// The side of a patch, in cells. A search reaches two cells from the swimmer's own.
constexpr std::uint32_t kPatchCells = 4;

/// Boxes are tested this many at a time, in a loop that compilers turn into vector code.
constexpr std::size_t kBatch = 64;

double reachOf(const Rules& rules, const Tick& tick, double most_gain) {
  double reach = 1;
  for (const Fish& fish : tick.fish) {
    // A leap is as fast as its fastest knot, seen from above; a swimmer may speed up.
    const Knot& knot = tick.knots[fish.first_knot + (fish.leap_legs > 0 ? fish.knot_count - 3 : 0)];
    const double speed = std::max(knot.speed, tick.knots[fish.first_knot].speed * (fish.leap_legs > 0 ? 0 : 1.0F));
    reach = std::max(reach, 1.25 * rules.tick * (speed + most_gain) + 0.6 * fish.size);
  }
  return reach;
}

double levelReach(const Aabb& box, Vec3 from) {
  return std::max({box.high.x - from.x, from.x - box.low.x, box.high.z - from.z, from.z - box.low.z});
}

}  // namespace

Traffic::Traffic(const Rules& rules, Tick& tick, const Aabb& bounds, double most_gain)
    : rules_(rules),
      tick_(tick),
      most_gain_(most_gain),
      reach_(reachOf(rules, tick, most_gain)),
      lattice_(bounds, reach_, 4 * tick.fish.size() + 256, 2 * kPatchCells) {
  if (rules.avoid) fileClaims();
  formPatches();
}

Vec3 Traffic::anchorOf(const Fish& fish) const {
  const Knot& knot = tick_.knots[fish.first_knot];
  return knot.position + knot.velocity() * (0.9 * rules_.tick);
}

Traffic::FloatBox Traffic::narrowed(const Aabb& box) const {
  FloatBox result;
  for (int axis = 0; axis < 3; ++axis) {
    // Rounding is monotonic, so boxes that overlap still do.
    result.low[axis] = static_cast<float>(at(box.low, axis) - at(lattice_.origin, axis));
    result.high[axis] = static_cast<float>(at(box.high, axis) - at(lattice_.origin, axis));
  }
  return result;
}

/// Calls `visit(claim, box, point)` for each stretch, and for each point that it must be filed under.
template <class Visit>
void Traffic::forEachStretch(std::uint32_t fish, Plan plan, const Visit& visit) const {
  const std::size_t legs = plan.size() - 1;
  for (std::size_t first = 0; first < legs; first += kStretchLegs) {
    const std::size_t end = std::min(first + kStretchLegs, legs);
    const Claim claim{fish, static_cast<std::uint16_t>(first), end == legs ? kForever : static_cast<std::uint16_t>(end)};
    const Aabb box = sweptBox(plan, first, end, bodyOf(fish), rules_.tick);
    const Vec3 pieces = box.extent() / (2 * reach_);
    const int columns = static_cast<int>(pieces.x) + 1;
    const int rows = static_cast<int>(pieces.z) + 1;
    for (int k = 0; k < columns * rows; ++k) {
      const int row = k / columns;
      const Vec3 share{(k % columns + 0.5) / columns, 0, (row + 0.5) / rows};
      visit(claim, box, box.low + diagonal(share) * box.extent());
    }
  }
}

void Traffic::setBox(std::size_t slot, const FloatBox& box) {
  for (int axis = 0; axis < 3; ++axis) {
    low_[axis][slot] = box.low[axis];
    high_[axis][slot] = box.high[axis];
  }
}

void Traffic::fileClaims() {
  std::vector<std::pair<Claim, FloatBox>> unsorted;
  std::vector<std::uint32_t> places;
  unsorted.reserve(2 * tick_.fish.size());
  places.reserve(2 * tick_.fish.size());
  slot_of_.resize(tick_.fish.size());
  const auto file = [&](Claim claim, const Aabb& box, Vec3 point) {
    unsorted.emplace_back(claim, narrowed(box));
    places.push_back(lattice_.cellOf(point));
  };
  for (std::uint32_t k = 0; k < tick_.fish.size(); ++k) {
    const Fish& fish = tick_.fish[k];
    slot_of_[k] = static_cast<std::uint32_t>(places.size());
    if (fish.leap_legs > 0) {
      forEachStretch(k, tick_.planOf(fish), file);
    } else {
      file({k, 0, kForever}, sweptBox(tick_.planOf(fish), 0, 2, bodyOf(k), rules_.tick), anchorOf(fish));
    }
  }
  cell_start_ = bucketSort(places, lattice_.cells());
  claims_.resize(places.size());
  for (int axis = 0; axis < 3; ++axis) {
    low_[axis].resize(places.size());
    high_[axis].resize(places.size());
  }
  for (std::size_t k = 0; k < places.size(); ++k) {
    claims_[places[k]] = unsorted[k].first;
    setBox(places[k], unsorted[k].second);
  }
  for (std::uint32_t& slot : slot_of_) slot = places[slot];
  late_start_.assign(lattice_.cells(), -1);
}

void Traffic::formPatches() {
  const std::uint32_t columns = lattice_.columns / kPatchCells;
  const auto count = static_cast<std::uint32_t>(lattice_.cells() / kPatchCells / kPatchCells);
  std::vector<std::uint32_t> places(tick_.fish.size());
  for (std::size_t k = 0; k < places.size(); ++k) {
    const std::uint32_t cell = lattice_.cellOf(anchorOf(tick_.fish[k]));
    const std::uint32_t patch = cell / lattice_.columns / kPatchCells * columns + cell % lattice_.columns / kPatchCells;
    places[k] = tick_.fish[k].leap_legs > 0 ? count : patch;
  }
  patch_start_ = bucketSort(places, count + 1);
  patch_fish_.resize(places.size());
  for (std::uint32_t k = 0; k < places.size(); ++k) patch_fish_[places[k]] = k;
  for (std::uint32_t patch = 0; patch < count; ++patch) {
    if (!swimmers(patch).empty()) patches_[patch % 2 + patch / columns % 2 * 2].push_back(patch);
  }
}

std::span<const std::uint32_t> Traffic::swimmers(std::uint32_t patch) const {
  return std::span(patch_fish_).subspan(patch_start_[patch], patch_start_[patch + 1] - patch_start_[patch]);
}

const Fish* Traffic::findBlocker(Claim mine, Plan plan, const Aabb& box) const {
  const FloatBox own = narrowed(box);
  const Fish* blocker = nullptr;
  const Passage passage(plan, mine.first_leg, bodyOf(mine.fish), rules_.tick);
  const auto blocks = [&](Claim theirs) {
    const std::size_t first = std::max(mine.first_leg, theirs.first_leg);
    const std::size_t end = std::min(mine.end_leg, theirs.end_leg);
    if (theirs.fish == mine.fish || first >= end) return false;
    const Fish& fish = tick_.fish[theirs.fish];
    const std::size_t last_knot = std::max<std::size_t>(plan.size(), fish.knot_count) - 1;
    if (passage.meets(tick_.planOf(fish), bodyOf(theirs.fish), first, std::min(end, last_knot))) blocker = &fish;
    return blocker != nullptr;
  };
  const auto overlaps = [&](float x0, float y0, float z0, float x1, float y1, float z1) {
    return std::max({x0 - own.high[0], y0 - own.high[1], z0 - own.high[2], own.low[0] - x1, own.low[1] - y1, own.low[2] - z1}) <= 0;
  };
  const auto scan = [&](std::uint32_t first_cell, std::uint32_t end_cell) {
    const std::uint32_t end = cell_start_[end_cell];
    for (std::uint32_t first = cell_start_[first_cell]; first < end; first += kBatch) {
      std::array<std::uint8_t, kBatch> hit;
      const std::size_t count = std::min<std::size_t>(hit.size(), end - first);
      for (std::size_t k = 0, i = first; k < count; ++k, ++i) {
        hit[k] = overlaps(low_[0][i], low_[1][i], low_[2][i], high_[0][i], high_[1][i], high_[2][i]);
      }
      std::size_t hits = 0;
      for (std::size_t k = 0; k < count; ++k) {  // gathered with no branch to mispredict
        const std::uint8_t is_hit = hit[k];
        hit[hits] = static_cast<std::uint8_t>(k);
        hits += is_hit;
      }
      for (std::size_t k = 0; k < hits; ++k) {
        if (blocks(claims_[first + hit[k]])) return true;
      }
    }
    for (std::uint32_t cell = first_cell; !late_.empty() && cell < end_cell; ++cell) {
      for (std::int32_t k = late_start_[cell]; k >= 0; k = late_[k].next) {
        const auto& [low, high] = late_[k].box;
        if (overlaps(low[0], low[1], low[2], high[0], high[1], high[2]) && blocks(late_[k].claim)) return true;
      }
    }
    return false;
  };

  const auto first_column = static_cast<std::int64_t>(lattice_.x(box.low.x - reach_));
  const auto first_row = static_cast<std::int64_t>(lattice_.z(box.low.z - reach_));
  const auto columns = static_cast<std::uint32_t>(
      std::min<std::int64_t>(static_cast<std::int64_t>(lattice_.x(box.high.x + reach_)) - first_column + 1, lattice_.columns));
  const auto last_row = std::min(static_cast<std::int64_t>(lattice_.z(box.high.z + reach_)), first_row + lattice_.rows - 1);
  for (std::int64_t row = first_row; row <= last_row; ++row) {
    const std::uint32_t start = lattice_.cell(0, row);
    const std::uint32_t first = lattice_.cell(first_column, row);
    const std::uint32_t unwrapped = std::min(columns, start + lattice_.columns - first);
    if (scan(first, first + unwrapped) || (unwrapped < columns && scan(start, start + columns - unwrapped))) break;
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
    if (from != to && strays + radius > fish.free_radius && !rules_.obstacles.isClear(from, to, radius)) return false;
  }
  return true;
}

Traffic::Verdict Traffic::claimSwim(std::uint32_t fish, std::span<const Knot, kSwimKnots> plan) {
  Fish& self = tick_.fish[fish];
  if (rules_.avoid) {
    const Aabb box = sweptBox(plan, 0, kSwimKnots - 1, bodyOf(fish), rules_.tick);
    if (levelReach(box, anchorOf(self)) > reach_) return {false, nullptr};
    if (const Fish* blocker = findBlocker({fish, 0, kForever}, plan, box)) return {false, blocker};
    if (!clearsObstacles(self, plan)) return {false, nullptr};
    setBox(slot_of_[fish], narrowed(box));
  }
  std::copy(plan.begin() + 1, plan.end(), &tick_.knots[self.first_knot + 1]);
  return {true, nullptr};
}

bool Traffic::claimLeap(std::uint32_t fish, Plan plan) {
  Fish& self = tick_.fish[fish];
  if (rules_.avoid) {
    bool clear = true;
    int last_tested = -1;
    forEachStretch(fish, plan, [&](Claim claim, const Aabb& box, Vec3) {
      if (clear && claim.first_leg != last_tested) clear = findBlocker(claim, plan, box) == nullptr;
      last_tested = claim.first_leg;
    });
    if (!clear || !clearsObstacles(self, plan)) return false;
    forEachStretch(fish, plan, [&](Claim claim, const Aabb& box, Vec3 point) {
      std::int32_t& head = late_start_[lattice_.cellOf(point)];
      late_.push_back({narrowed(box), claim, head});
      head = static_cast<std::int32_t>(late_.size() - 1);
    });
    low_[1][slot_of_[fish]] = std::numeric_limits<float>::infinity();  // its swimming claim is void
  }
  self.first_knot = static_cast<std::uint32_t>(tick_.knots.size());
  self.knot_count = static_cast<std::uint32_t>(plan.size());
  tick_.knots.insert(tick_.knots.end(), plan.begin(), plan.end());
  return true;
}

}  // namespace jostle::school
