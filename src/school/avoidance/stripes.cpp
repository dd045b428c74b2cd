#include "school/avoidance/stripes.h"

#include <atomic>
#include <thread>

namespace jostle::school {
namespace {

/// Within a stripe, fish are ordered by runs of this many columns.
constexpr std::uint32_t kRunColumns = 2;

}  // namespace

void Stripes::survey(const Config& config, const Tick& last, double most_gain) {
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
  reach_ = reach + 1.25 * config.tick * most_gain;
  grid_ = {bounds, 1.001 * reach_, 4 * last.fish.size() + 256, 2 * kStripeRows};
}

void Stripes::arrange(const Config& config, const Tick& last, double most_gain, Tick& tick) {
  survey(config, last, most_gain);
  const UniformGrid grid = grid_;
  const std::size_t count = last.fish.size();
  const std::uint32_t runs = grid.columns / kRunColumns;
  std::vector<std::uint32_t> knots(grid.rows / kStripeRows);
  starts_.assign(2 * knots.size() * runs + 1, 0);
  renew(buckets_, count);
  for (std::size_t k = 0; k < count; ++k) {
    const FishProxy& proxy = last.proxies[k];
    const auto stripe = static_cast<std::uint32_t>(grid.row(proxy.z) & (grid.rows - 1)) / kStripeRows;
    const std::uint32_t run = grid.cell(grid.column(proxy.x), 0) / kRunColumns;
    buckets_[k] = (2 * stripe + (proxy.leaping ? 1 : 0)) * runs + run;
    ++starts_[buckets_[k]];
    knots[stripe] += proxy.knot_count;
  }
  std::uint32_t rows = 0;
  for (std::uint32_t& start : starts_) rows += std::exchange(start, rows);

  stripes_.clear();
  std::uint32_t all_knots = 0;
  for (std::uint32_t stripe = 0; stripe < knots.size(); ++stripe) {
    const auto start = [&](std::size_t part) { return starts_[(2 * std::size_t{stripe} + part) * runs]; };
    if (knots[stripe] > 0) stripes_.push_back({stripe, start(0), start(1), start(2), all_knots});
    all_knots += knots[stripe];
  }

  renew(sources_, count);
  renew(tick.row_of_id, count);
  for (std::uint32_t k = 0; k < count; ++k) {
    const std::uint32_t row = starts_[buckets_[k]]++;
    sources_[row] = k;
    tick.row_of_id[last.proxies[k].id] = row;
  }
  renew(tick.fish, count);
  renew(tick.proxies, count);
  renew(tick.knots, all_knots, 0.18);  // with room for this tick's leaps
}

void Stripes::forEachInTurn(Executor& pool, const std::function<void(std::uint32_t)>& job) const {
  // An odd stripe follows a few even ones later: seldom having to wait, but while they are still in the
  // cache.
  const std::size_t lag = 2 * pool.threads();
  const std::size_t count = stripes_.size();
  std::vector<std::uint32_t> order;
  for (std::size_t k = 0; k < count + lag; ++k) {
    if (k < count && stripes_[k].index % 2 == 0) order.push_back(static_cast<std::uint32_t>(k));
    if (k >= lag && stripes_[k - lag].index % 2 == 1) order.push_back(static_cast<std::uint32_t>(k - lag));
  }
  const std::uint32_t wrap = grid_.rows / kStripeRows - 1;
  std::vector<std::atomic<bool>> done(count);
  // The pool starts jobs in order, so whatever one waits for is under way.
  pool.forEach(count, [&](std::size_t turn) {
    const std::uint32_t k = order[turn];
    const std::uint32_t index = stripes_[k].index;
    for (const std::size_t beside : {(k + count - 1) % count, (k + 1) % count}) {
      const std::uint32_t other = stripes_[beside].index;
      if (index % 2 == 0 || (other != index - 1 && other != ((index + 1) & wrap))) continue;
      while (!done[beside]) std::this_thread::yield();
    }
    try {
      job(k);
    } catch (...) {
      done[k] = true;
      throw;
    }
    done[k] = true;
  });
}

}  // namespace jostle::school
