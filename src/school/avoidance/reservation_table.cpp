// Tests trajectories against other fish by capsule CCD, and against obstacles by sphere casts.
#include "school/avoidance/reservation_table.h"

#include "school/avoidance/obstacle_clearance.h"

namespace jostle::school {
namespace {

std::uint32_t windowCount(Trajectory trajectory) {
  return static_cast<std::uint32_t>(trajectory.size() + kWindowSegments - 2) / kWindowSegments;
}

IgnoredKnots ownTrajectory(const Fish& fish) { return {fish.first_knot, 1}; }

/// Returns how far a reservation extends from a point along X or Z.
double reachFrom(Vec3 anchor, const BoundedReservation& bounded) {
  return std::max({bounded.high_x - anchor.x, anchor.x - bounded.low_x, bounded.high_z - anchor.z,
                   anchor.z - bounded.low_z});
}

/// Returns whether a swim is too short for any dodge to take the fish's body out of where it is.
bool isShort(const Fish& fish, Trajectory swim) {
  return length(swim.back().position - swim.front().position) < fish.size;
}

void emptyBatches(std::vector<ReservationBatch>& batches, std::size_t count) {
  batches.resize(count);
  for (ReservationBatch& batch : batches) batch.clear();
}

}  // namespace

BoundedReservation ReservationTable::boundsOf(const Fish& fish, Trajectory trajectory,
                                              std::uint32_t window) const {
  BoundedReservation bounded;
  bounded.trajectory = trajectory.data();
  bounded.reservation = {fish.first_knot, fish.size, static_cast<std::uint16_t>(trajectory.size() - 1),
                         static_cast<std::uint16_t>(window)};
  ccd_.computeBounds(capsule_, bounded);
  return bounded;
}

void ReservationTable::addWindows(ReservationBatch& batch, const Fish& fish, Trajectory trajectory) const {
  for (std::uint32_t window = 0; window < windowCount(trajectory); ++window)
    batch.spread(boundsOf(fish, trajectory, window), stripes_.grid(), stripes_.reach());
}

void ReservationTable::begin(Tick& tick) {
  tick_ = &tick;
  emptyBatches(held_batches_, stripes_.all().size());
  claim_of_id_.clear();
}

void ReservationTable::hold(std::uint32_t stripe, const Fish& fish) {
  if (!config_.settings.avoid) return;
  const Trajectory trajectory = tick_->trajectoryOf(fish);
  JOSTLE_ASSERT(trajectory.back().speed == 0);
  ReservationBatch& batch = held_batches_[stripe];
  if (fish.leap_segments > 0) return addWindows(batch, fish, trajectory);
  // Swimmers come first in a stripe and have one entry each, which lets reserveSwim find it by their row.
  JOSTLE_ASSERT(&fish == &tick_->fish[stripes_.all()[stripe].first + batch.entries.size()]);
  batch.add(boundsOf(fish, trajectory, 0), stripes_.grid().cellOf(anchorOf(trajectory[0], config_.tick)));
}

void ReservationTable::indexHeld(Workers& workers) {
  if (config_.settings.avoid) held_.build(stripes_.grid(), stripes_.reach(), held_batches_, workers);
}

void ReservationTable::prefetchDops(std::uint32_t stripe) const {
  if (!config_.settings.avoid) return;
  const std::int64_t first_row = std::int64_t{kStripeRows} * stripes_.all()[stripe].index;
  for (std::int64_t row = first_row - 2; row < first_row + kStripeRows + 2; ++row) {
    const std::uint32_t cell = held_.grid.cell(0, row);
    const std::uint32_t first = held_.cell_start[cell];
    const std::uint32_t count = held_.cell_end[cell + held_.grid.columns - 1] - first;
    prefetch(held_.dops.data(), first / DopBlock::kSize, count / DopBlock::kSize + 1);
    prefetch(held_.reservations.data(), first, count);
  }
}

void ReservationTable::prefetchTrajectories(std::uint32_t stripe, std::uint32_t first_row,
                                            std::uint32_t last_row) const {
  if (!config_.settings.avoid) return;
  const UniformGrid& grid = held_.grid;
  const auto columnOf = [&](std::uint32_t row) {
    return grid.cell(grid.column(anchorOf(tick_->trajectoryOf(tick_->fish[row])[0], config_.tick).x), 0);
  };
  const std::uint32_t first_column = columnOf(first_row);
  const std::uint32_t last_column = std::min(columnOf(last_row) + 1, grid.columns - 1);
  const std::int64_t own_row = std::int64_t{kStripeRows} * stripes_.all()[stripe].index;
  for (std::int64_t row = own_row - 1; row <= own_row + kStripeRows; ++row) {
    const std::uint32_t end = held_.cell_end[grid.cell(last_column, row)];
    for (std::uint32_t slot = held_.cell_start[grid.cell(first_column, row)]; slot < end; ++slot)
      prefetchKnots(tick_->knots.data(), held_.reservations[slot]);
  }
}

ReservationTable::ReserveResult ReservationTable::reserveSwim(std::uint32_t stripe, std::uint32_t row,
                                                              std::span<const Knot, kSwimKnots> trajectory) {
  const Fish& fish = tick_->fish[row];
  Knot* knots = tick_->knots.data();
  JOSTLE_ASSERT(fish.leap_segments == 0 && trajectory[0].position == knots[fish.first_knot].position);
  if (config_.settings.avoid) {
    const BoundedReservation mine = boundsOf(fish, trajectory, 0);
    // The reservation stays in its cell, so beyond the reach other fish would not find it.
    if (reachFrom(anchorOf(trajectory[0], config_.tick), mine) > stripes_.reach()) return {false, nullptr};
    if (const Reservation* blocker = ccd_.findBlocker(capsule_, mine, held_, knots, ownTrajectory(fish)))
      return {false, knots + blocker->first_knot};
    if (!claim_of_id_.empty()) {
      // A fish too slow to leave a claim in one swim must go on through it, or it would stay for good.
      const Knot* claim = claimMeeting(fish, mine);
      if (claim != nullptr && !(isShort(fish, trajectory) && claimOver(fish) != nullptr))
        return {false, claim};
    }
    if (!isClearOfObstacles(config_, fish, trajectory)) return {false, nullptr};
    held_.setDop(held_batches_[stripe].places[row - stripes_.all()[stripe].first], mine.dop);
  }
  std::copy(trajectory.begin() + 1, trajectory.end(), knots + fish.first_knot + 1);
  return {true, nullptr};
}

bool ReservationTable::isClearOf(const ReservationGrid& others, const Fish& fish, Trajectory trajectory,
                                 IgnoredKnots ignored) const {
  for (std::uint32_t window = 0; window < windowCount(trajectory); ++window) {
    const BoundedReservation mine = boundsOf(fish, trajectory, window);
    if (ccd_.findBlocker(capsule_, mine, others, tick_->knots.data(), ignored) != nullptr) return false;
  }
  return true;
}

bool ReservationTable::isLeapClear(const Fish& fish, Trajectory leap) const {
  return !config_.settings.avoid || (isClearOf(held_, fish, leap, ownTrajectory(fish)) &&
                                     isClearOfClaims(fish, leap) && isClearOfObstacles(config_, fish, leap));
}

void ReservationTable::clearBids() { emptyBatches(bid_batches_, stripes_.all().size()); }

void ReservationTable::bid(std::uint32_t stripe, const Fish& leaper, Trajectory leap) {
  JOSTLE_ASSERT(leap.size() == leaper.knot_count && leap.back().speed == 0);
  if (config_.settings.avoid) addWindows(bid_batches_[stripe], leaper, leap);
}

void ReservationTable::indexBids(std::span<const std::uint32_t> first_knots, Workers& workers) {
  JOSTLE_ASSERT(first_knots.size() == bid_batches_.size());
  if (!config_.settings.avoid) return;
  for (std::size_t stripe = 0; stripe < bid_batches_.size(); ++stripe) {
    for (auto& entry : bid_batches_[stripe].entries) entry.reservation.first_knot += first_knots[stripe];
  }
  bids_.build(stripes_.grid(), stripes_.reach(), bid_batches_, workers);
}

bool ReservationTable::winsBid(const Fish& leaper) const {
  const IgnoredKnots own_and_later{leaper.first_knot, ~leaper.first_knot};
  return !config_.settings.avoid || isClearOf(bids_, leaper, tick_->trajectoryOf(leaper), own_and_later);
}

void ReservationTable::survey(Surveyed who, Workers& workers) {
  if (!config_.settings.avoid) return;
  emptyBatches(survey_batches_, stripes_.all().size());
  workers.forEach(stripes_.all().size(), [&](std::size_t stripe) {
    const Stripe& rows = stripes_.all()[stripe];
    for (std::uint32_t row = rows.first; row < rows.end; ++row) {
      const Fish& fish = tick_->fish[row];
      if (who == Surveyed::kEveryFish || fish.leap_segments > 0)
        addWindows(survey_batches_[stripe], fish, tick_->trajectoryOf(fish));
    }
  });
  surveyed_.build(stripes_.grid(), stripes_.reach(), survey_batches_, workers);
}

bool ReservationTable::isClearOfSurvey(const Fish& fish, Trajectory trajectory) const {
  return !config_.settings.avoid ||
         (isClearOf(surveyed_, fish, trajectory, ownTrajectory(fish)) && isClearOfClaims(fish, trajectory));
}

void ReservationTable::enterClaims(std::span<const Fish* const> claims, Workers& workers) {
  if (!config_.settings.avoid || claims.empty()) return;
  claim_of_id_.assign(config_.count, std::numeric_limits<std::uint32_t>::max());
  emptyBatches(survey_batches_, 1);
  for (const Fish* claim : claims) {
    claim_of_id_[claim->id] = claim->first_knot;
    addWindows(survey_batches_.front(), *claim, tick_->trajectoryOf(*claim));
  }
  claims_.build(stripes_.grid(), stripes_.reach(), survey_batches_, workers);
}

const Knot* ReservationTable::claimMeeting(const Fish& fish, const BoundedReservation& swim) const {
  const Knot* knots = tick_->knots.data();
  const Reservation* claim = ccd_.findBlocker(capsule_, swim, claims_, knots, ownClaim(fish));
  if (claim == nullptr) return nullptr;
  return knots + claim->first_knot +
         std::min(kWindowSegments * claim->window, std::uint32_t{claim->segments} - kWindowSegments);
}

const Knot* ReservationTable::claimOver(const Fish& swimmer) const {
  if (claim_of_id_.empty()) return nullptr;
  return claimMeeting(swimmer, boundsOf(swimmer, tick_->trajectoryOf(swimmer), 0));
}

bool ReservationTable::isClearOfClaims(const Fish& fish, Trajectory trajectory) const {
  return claim_of_id_.empty() || isClearOf(claims_, fish, trajectory, ownClaim(fish));
}

}  // namespace jostle::school
