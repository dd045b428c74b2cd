// A counting sort orders the fish by stripe, then swimmers before leapers, and then from left to right.
#include "school/avoidance/stripes.h"

#include <atomic>
#include <thread>

#include "base/safepoint.h"

namespace jostle::school {
namespace {

/// Each bucket of the sort is this many columns wide.
constexpr std::uint32_t kBucketColumns = 2;
/// The share of extra knots that is set aside for the leaps which start in the tick.
constexpr double kSpareKnots = 0.18;

}  // namespace

void Stripes::arrange(const Config& config, const Tick& last, double most_gain, Tick& tick) {
  JOSTLE_ASSERT(!last.fish.empty() && last.proxies.size() == last.fish.size());
  fitGrid(config, last, most_gain);
  const std::uint32_t knots = countFish(last);
  assignRows(last, tick);
  renew(tick.fish, last.fish.size());
  renew(tick.proxies, last.fish.size());
  renew(tick.knots, knots, kSpareKnots);
}

void Stripes::fitGrid(const Config& config, const Tick& last, double most_gain) {
  Aabb bounds;
  Vec3 sum;
  double followers = 0;
  float reach = 1;
  for (const FishProxy& proxy : last.proxies) {
    bounds.include(proxy.anchor());
    reach = std::max(reach, proxy.reach);
    if (!proxy.follows) continue;
    sum += proxy.anchor();
    ++followers;
  }
  bounds_ = bounds;
  centre_ = sum / std::max(followers, 1.0);
  reach_ = reach + kReachTicks * config.tick * most_gain;
  // A cell is a little wider than the reach, so that rounding cannot take a search one row further.
  const std::size_t most_cells = 4 * last.fish.size() + 256;
  grid_ = {bounds, 1.001 * reach_, most_cells, 2 * kStripeRows};
}

std::uint32_t Stripes::countFish(const Tick& last) {
  const UniformGrid grid = grid_;  // a copy stays in registers while the counts are written
  const std::size_t count = last.fish.size();
  // Each stripe has this many buckets for its swimmers, and as many for its leapers.
  const std::uint32_t across = grid.columns / kBucketColumns;
  std::vector<std::uint32_t> knots(grid.rows / kStripeRows);
  bucket_starts_.assign(2 * knots.size() * across + 1, 0);
  renew(buckets_, count);
  for (std::size_t k = 0; k < count; ++k) {
    const FishProxy& proxy = last.proxies[k];
    const auto stripe = static_cast<std::uint32_t>(grid.row(proxy.z) & (grid.rows - 1)) / kStripeRows;
    const std::uint32_t place = grid.cell(grid.column(proxy.x), 0) / kBucketColumns;
    buckets_[k] = (2 * stripe + (proxy.leaping ? 1 : 0)) * across + place;
    ++bucket_starts_[buckets_[k]];
    knots[stripe] += proxy.knot_count;
  }
  std::uint32_t rows = 0;
  for (std::uint32_t& start : bucket_starts_) rows += std::exchange(start, rows);

  stripes_.clear();
  std::uint32_t all_knots = 0;
  for (std::uint32_t stripe = 0; stripe < knots.size(); ++stripe) {
    const auto start = [&](std::size_t part) {
      return bucket_starts_[(2 * std::size_t{stripe} + part) * across];
    };
    if (knots[stripe] > 0) stripes_.push_back({stripe, start(0), start(1), start(2), all_knots});
    all_knots += knots[stripe];
  }
  return all_knots;
}

void Stripes::assignRows(const Tick& last, Tick& tick) {
  const std::size_t count = last.fish.size();
  renew(last_rows_, count);
  renew(tick.row_of_id, count);
  for (std::uint32_t k = 0; k < count; ++k) {
    const std::uint32_t row = bucket_starts_[buckets_[k]]++;
    last_rows_[row] = k;
    tick.row_of_id[last.proxies[k].id] = row;
  }
}

/// An odd stripe comes a few places after the even ones beside it. It then seldom has to wait for them, and
/// their fish are still in the cache.
std::vector<std::uint32_t> Stripes::turnOrder(std::size_t threads) const {
  const std::size_t lag = 2 * threads;
  const std::size_t count = stripes_.size();
  std::vector<std::uint32_t> order;
  for (std::size_t k = 0; k < count + lag; ++k) {
    if (k < count && stripes_[k].index % 2 == 0) order.push_back(static_cast<std::uint32_t>(k));
    if (k >= lag && stripes_[k - lag].index % 2 == 1) order.push_back(static_cast<std::uint32_t>(k - lag));
  }
  return order;
}

void Stripes::forEachInTurn(Workers& workers, const std::function<void(std::uint32_t)>& job) const {
  const std::vector<std::uint32_t> order = turnOrder(workers.threads());
  const std::size_t count = stripes_.size();
  const std::uint32_t wrap = grid_.rows / kStripeRows - 1;
  std::vector<std::atomic<bool>> done(count);
  // Jobs start in order, so any stripe that one of them waits for is already under way.
  workers.forEach(count, [&](std::size_t turn) {
    const std::uint32_t k = order[turn];
    const std::uint32_t index = stripes_[k].index;
    for (const std::size_t beside : {(k + count - 1) % count, (k + 1) % count}) {
      const std::uint32_t other = stripes_[beside].index;
      if (index % 2 == 0 || (other != index - 1 && other != ((index + 1) & wrap))) continue;
      for (; !done[beside]; safepoint()) std::this_thread::yield();
    }
    try {
      job(k);
    } catch (...) {
      done[k] = true;  // or its neighbours would wait for ever
      throw;
    }
    done[k] = true;
  });
}

}  // namespace jostle::school
