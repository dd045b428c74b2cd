#include "school/traffic.h"

namespace jostle::school {
namespace {

std::uint32_t stretchesOf(Plan plan) {
  return static_cast<std::uint32_t>(plan.size() + kStretchLegs - 2) / kStretchLegs;
}

}  // namespace

Stretch Traffic::stretchOf(Plan plan, std::uint32_t first_knot, float size, std::uint32_t index) const {
  Stretch stretch;
  stretch.plan = plan.data();
  stretch.claim = {first_knot, size, static_cast<std::uint16_t>(plan.size() - 1),
                   static_cast<std::uint16_t>(index)};
  passing_.measure(build_, stretch);
  return stretch;
}

void Traffic::begin(Tick& tick) {
  tick_ = &tick;
  for (std::vector<Batch>* batches : {&held_batches_, &bid_batches_}) {
    batches->resize(stripes_.all().size());
    for (Batch& batch : *batches) batch.clear();
  }
}

void Traffic::hold(std::uint32_t stripe, const Fish& fish) {
  if (!rules_.avoid) return;
  const Plan plan = tick_->planOf(fish);
  Batch& batch = held_batches_[stripe];
  if (fish.leap_legs == 0) {
    batch.add(stretchOf(plan, fish.first_knot, fish.size, 0),
              stripes_.lattice().cellOf(anchorOf(plan[0], rules_.tick)));
    return;
  }
  for (std::uint32_t k = 0; k < stretchesOf(plan); ++k)
    batch.spread(stretchOf(plan, fish.first_knot, fish.size, k), stripes_.lattice(), stripes_.reach());
}

void Traffic::fileHeld(Executor& pool) {
  if (rules_.avoid) held_.file(stripes_.lattice(), stripes_.reach(), held_batches_, pool);
}

void Traffic::prefetchHulls(std::uint32_t stripe) const {
  if (!rules_.avoid) return;
  const std::int64_t first_row = std::int64_t{kStripeRows} * stripes_.all()[stripe].index;
  for (std::int64_t row = first_row - 2; row < first_row + kStripeRows + 2; ++row) {
    const std::uint32_t cell = held_.lattice.cell(0, row);
    const std::uint32_t first = held_.cell_start[cell];
    const std::uint32_t count = held_.cell_end[cell + held_.lattice.columns - 1] - first;
    prefetch(held_.hulls.data(), first / HullBlock::kSize, count / HullBlock::kSize + 1);
    prefetch(held_.claims.data(), first, count);
  }
}

void Traffic::prefetchPlans(std::uint32_t stripe, std::uint32_t first_row, std::uint32_t last_row) const {
  if (!rules_.avoid) return;
  const Lattice& lattice = held_.lattice;
  const auto columnOf = [&](std::uint32_t row) {
    return lattice.cell(lattice.column(anchorOf(tick_->planOf(tick_->fish[row])[0], rules_.tick).x), 0);
  };
  const std::uint32_t first_column = columnOf(first_row);
  const std::uint32_t last_column = std::min(columnOf(last_row) + 1, lattice.columns - 1);
  const std::int64_t own_row = std::int64_t{kStripeRows} * stripes_.all()[stripe].index;
  for (std::int64_t row = own_row - 1; row <= own_row + kStripeRows; ++row) {
    const std::uint32_t end = held_.cell_end[lattice.cell(last_column, row)];
    for (std::uint32_t slot = held_.cell_start[lattice.cell(first_column, row)]; slot < end; ++slot)
      prefetchKnots(tick_->knots.data(), held_.claims[slot]);
  }
}

bool Traffic::clearsObstacles(const Fish& fish, Plan plan) const {
  if (rules_.obstacles.empty()) return true;
  for (std::size_t k = 0; k + 1 < plan.size(); ++k) {
    const Leg leg(plan, k, rules_.tick);
    const Vec3 from = plan[k].position;
    const Vec3 to = plan[k + 1].position;
    const double radius = 0.5 * fish.size + length(across(leg.square, normalized(to - from))) / 4;
    const double strays = std::max(length(from - plan[0].position), length(to - plan[0].position));
    if (from != to && strays + radius > fish.free_radius && !rules_.obstacles.isClear(from, to, radius))
      return false;
  }
  return true;
}

Traffic::Verdict Traffic::claimSwim(std::uint32_t stripe, std::uint32_t row,
                                    std::span<const Knot, kSwimKnots> plan) {
  const Fish& fish = tick_->fish[row];
  Knot* knots = tick_->knots.data();
  if (rules_.avoid) {
    const Stretch mine = stretchOf(plan, fish.first_knot, fish.size, 0);
    const Vec3 anchor = anchorOf(plan[0], rules_.tick);
    if (std::max({mine.high_x - anchor.x, anchor.x - mine.low_x, mine.high_z - anchor.z,
                  anchor.z - mine.low_z}) > stripes_.reach())
      return {false, nullptr};
    if (const Claim* blocker = passing_.findBlocker(build_, mine, held_, knots, {fish.first_knot, 1}))
      return {false, knots + blocker->first_knot};
    if (!clearsObstacles(fish, plan)) return {false, nullptr};
    held_.reshape(held_batches_[stripe].places[row - stripes_.all()[stripe].first], mine.hull);
  }
  std::copy(plan.begin() + 1, plan.end(), knots + fish.first_knot + 1);
  return {true, nullptr};
}

bool Traffic::isClearOf(const Claims& claims, const Fish& fish, Plan plan, Exempt exempt) const {
  for (std::uint32_t k = 0; k < stretchesOf(plan); ++k) {
    const Stretch stretch = stretchOf(plan, fish.first_knot, fish.size, k);
    if (passing_.findBlocker(build_, stretch, claims, tick_->knots.data(), exempt) != nullptr) return false;
  }
  return true;
}

bool Traffic::isClear(const Fish& fish, Plan leap) const {
  return !rules_.avoid || (isClearOf(held_, fish, leap, {fish.first_knot, 1}) && clearsObstacles(fish, leap));
}

void Traffic::bid(std::uint32_t stripe, const Fish& fish, Plan leap) {
  for (std::uint32_t k = 0; rules_.avoid && k < stretchesOf(leap); ++k) {
    bid_batches_[stripe].spread(stretchOf(leap, fish.first_knot, fish.size, k), stripes_.lattice(),
                                stripes_.reach());
  }
}

void Traffic::fileBids(std::span<const std::uint32_t> first_knots, Executor& pool) {
  if (!rules_.avoid) return;
  for (std::size_t stripe = 0; stripe < bid_batches_.size(); ++stripe) {
    for (Batch::Entry& entry : bid_batches_[stripe].entries) entry.claim.first_knot += first_knots[stripe];
  }
  bids_.file(stripes_.lattice(), stripes_.reach(), bid_batches_, pool);
}

bool Traffic::winsBid(const Fish& leaper) const {
  return !rules_.avoid ||
         isClearOf(bids_, leaper, tick_->planOf(leaper), {leaper.first_knot, ~leaper.first_knot});
}

}  // namespace jostle::school
