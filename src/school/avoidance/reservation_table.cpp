#include "school/avoidance/reservation_table.h"

namespace jostle::school {
namespace {

std::uint32_t windowCount(Trajectory trajectory) {
  return static_cast<std::uint32_t>(trajectory.size() + kWindowSegments - 2) / kWindowSegments;
}

}  // namespace

BoundedReservation ReservationTable::boundsOf(Trajectory trajectory, std::uint32_t first_knot, float size,
                                              std::uint32_t index) const {
  BoundedReservation window;
  window.trajectory = trajectory.data();
  window.reservation = {first_knot, size, static_cast<std::uint16_t>(trajectory.size() - 1),
                        static_cast<std::uint16_t>(index)};
  ccd_.measure(capsule_, window);
  return window;
}

void ReservationTable::begin(Tick& tick) {
  tick_ = &tick;
  for (std::vector<ReservationBatch>* batches : {&held_batches_, &bid_batches_}) {
    batches->resize(stripes_.all().size());
    for (ReservationBatch& batch : *batches) batch.clear();
  }
}

void ReservationTable::hold(std::uint32_t stripe, const Fish& fish) {
  if (!config_.settings.avoid) return;
  const Trajectory trajectory = tick_->trajectoryOf(fish);
  ReservationBatch& batch = held_batches_[stripe];
  if (fish.leap_segments == 0) {
    batch.add(boundsOf(trajectory, fish.first_knot, fish.size, 0),
              stripes_.grid().cellOf(anchorOf(trajectory[0], config_.tick)));
    return;
  }
  for (std::uint32_t k = 0; k < windowCount(trajectory); ++k)
    batch.spread(boundsOf(trajectory, fish.first_knot, fish.size, k), stripes_.grid(), stripes_.reach());
}

void ReservationTable::fileHeld(Executor& pool) {
  if (config_.settings.avoid) held_.file(stripes_.grid(), stripes_.reach(), held_batches_, pool);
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

bool ReservationTable::clearsObstacles(const Fish& fish, Trajectory trajectory) const {
  if (config_.obstacles.empty()) return true;
  for (std::size_t k = 0; k + 1 < trajectory.size(); ++k) {
    const Segment segment(trajectory, k, config_.tick);
    const Vec3 from = trajectory[k].position;
    const Vec3 to = trajectory[k + 1].position;
    const double radius = 0.5 * fish.size + length(across(segment.square, normalized(to - from))) / 4;
    const double strays =
        std::max(length(from - trajectory[0].position), length(to - trajectory[0].position));
    if (from != to && strays + radius > fish.free_radius && !config_.obstacles.isClear(from, to, radius))
      return false;
  }
  return true;
}

ReservationTable::ReserveResult ReservationTable::reserveSwim(std::uint32_t stripe, std::uint32_t row,
                                                              std::span<const Knot, kSwimKnots> trajectory) {
  const Fish& fish = tick_->fish[row];
  Knot* knots = tick_->knots.data();
  if (config_.settings.avoid) {
    const BoundedReservation mine = boundsOf(trajectory, fish.first_knot, fish.size, 0);
    const Vec3 anchor = anchorOf(trajectory[0], config_.tick);
    if (std::max({mine.high_x - anchor.x, anchor.x - mine.low_x, mine.high_z - anchor.z,
                  anchor.z - mine.low_z}) > stripes_.reach())
      return {false, nullptr};
    if (const Reservation* blocker = ccd_.findBlocker(capsule_, mine, held_, knots, {fish.first_knot, 1}))
      return {false, knots + blocker->first_knot};
    if (!clearsObstacles(fish, trajectory)) return {false, nullptr};
    held_.reshape(held_batches_[stripe].places[row - stripes_.all()[stripe].first], mine.dop);
  }
  std::copy(trajectory.begin() + 1, trajectory.end(), knots + fish.first_knot + 1);
  return {true, nullptr};
}

bool ReservationTable::isClearOf(const ReservationGrid& reservations, const Fish& fish, Trajectory trajectory,
                                 IgnoredKnots ignored) const {
  for (std::uint32_t k = 0; k < windowCount(trajectory); ++k) {
    const BoundedReservation window = boundsOf(trajectory, fish.first_knot, fish.size, k);
    if (ccd_.findBlocker(capsule_, window, reservations, tick_->knots.data(), ignored) != nullptr)
      return false;
  }
  return true;
}

bool ReservationTable::isClear(const Fish& fish, Trajectory leap) const {
  return !config_.settings.avoid ||
         (isClearOf(held_, fish, leap, {fish.first_knot, 1}) && clearsObstacles(fish, leap));
}

void ReservationTable::bid(std::uint32_t stripe, const Fish& fish, Trajectory leap) {
  for (std::uint32_t k = 0; config_.settings.avoid && k < windowCount(leap); ++k) {
    bid_batches_[stripe].spread(boundsOf(leap, fish.first_knot, fish.size, k), stripes_.grid(),
                                stripes_.reach());
  }
}

void ReservationTable::fileBids(std::span<const std::uint32_t> first_knots, Executor& pool) {
  if (!config_.settings.avoid) return;
  for (std::size_t stripe = 0; stripe < bid_batches_.size(); ++stripe) {
    for (ReservationBatch::BatchEntry& entry : bid_batches_[stripe].entries)
      entry.reservation.first_knot += first_knots[stripe];
  }
  bids_.file(stripes_.grid(), stripes_.reach(), bid_batches_, pool);
}

bool ReservationTable::winsBid(const Fish& leaper) const {
  return !config_.settings.avoid ||
         isClearOf(bids_, leaper, tick_->trajectoryOf(leaper), {leaper.first_knot, ~leaper.first_knot});
}

}  // namespace jostle::school
